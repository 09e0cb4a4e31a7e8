\ foreach (x : a) s  runs s for each element of the array or row a, with a copy of it in x.

statements set-current

: foreach ( -- )
   expect (  new-name  expect :  any-expression  expect )
   0 number temporary {: x array index :}
   breaks gather  postpone begin  label foreach.cond
   index array length s" <" compute is-true  postpone while  label foreach.body
   open-scope  array index element  x declare drop      ( C: orig dest scope )
   index 1 number s" +" compute  index assign
   1 cs-roll  body  1 cs-roll  close-scope  postpone repeat
   breaks land  label foreach.end ;

forth-wordlist set-current

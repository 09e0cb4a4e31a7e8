\ times (n) s  runs s n times. The count is evaluated once; break and continue work as in a loop.

statements set-current

: times ( -- )
   expect (  expression temporary {: left :}  expect )
   breaks gather  postpone begin  label times.cond
   left 0 number s" >" compute is-true  postpone while  label times.body
   left 1 number s" -" compute  left assign
   body  postpone repeat
   breaks land  label times.end ;

forth-wordlist set-current

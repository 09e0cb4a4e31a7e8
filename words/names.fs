\ Name tokens. That of a word is also its execution token, unless the name is an alias.

: name>interpret ( nt -- xt | 0 )   dup name>xt  swap compile-only? 0= and ;

: name>compile ( nt -- x xt )
   dup name>compiler ?dup-if  nip ['] execute  else  name>xt ['] compile,  then ;

: traverse-wordlist ( i*x xt wid -- j*x )
   swap 2>r 0  begin  i' older-name  dup  while  dup >r i' execute r> swap  while  repeat  then
   drop 2r> 2drop ;

: [compile] ( "name" -- )
   parse-nt  dup name>compiler ?dup-if  nip  else  name>xt  then  compile, ; immediate compile-only

\ gforth's words for compilation tokens.

: name>int  ( nt -- xt )         name>xt ;
: name?int  ( nt -- xt )         name>xt ;
: name>comp ( nt -- x xt )       name>compile ;
: comp'     ( "name" -- x xt )   parse-nt name>compile ;
: [comp']   ( "name" -- )        comp' postpone 2literal ; immediate compile-only
: postpone, ( x xt -- )          swap postpone literal compile, ;
: defined   ( "name" -- flag )   parse-name find-name 0<> ;

: sfind ( c-addr u -- 0 | xt 1 | xt -1 )   find-name dup if  found  then ;

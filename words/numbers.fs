\ Numbers from text, and gforth's further words for printing them.

\ A character's worth as a digit, which is too large for any base if it is not one.
: digit ( char -- u )
   dup '0' - dup 10 u< if  nip exit  then  drop
   32 or 'a' -  dup 26 u< if  10 +  else  true or  then ; private

: digit? ( char -- u true | false )   digit dup base @ u<  dup 0= if  nip  then ;

: ud* ( ud u -- ud' )   tuck * >r um* r> + ; private

: >number ( ud c-addr u -- ud' c-addr' u' )
   begin  dup  while
      over c@ digit  dup base @ u<  while
      -rot 2>r >r  base @ ud*  r> 0 d+  2r> 1 /string
   repeat  drop  then ;

: convert ( ud c-addr -- ud' c-addr' )   char+ -1 >number drop ;

\ These read a number as the interpreter does, with its prefixes, and set DPL.
: s>number?  ( c-addr u -- d flag )    (number) ;
: s>unumber? ( c-addr u -- ud flag )   over c@ '-' <> and (number) ;
: s>number   ( c-addr u -- d )         (number) drop ;

: snumber? ( c-addr u -- 0 | n -1 | d u )
   (number) 0= if  2drop 0 exit  then  dpl @ 0< if  drop -1  else  dpl @ 1+  then ;

: number? ( c-addr -- c-addr 0 | n -1 | d u )
   dup >r count snumber? ?dup-if  rdrop  else  r> 0  then ;

: number ( c-addr -- d )   count (number) 0= abort" not a number" ;

: base-execute ( i*x xt u -- j*x )   base @ >r base !  catch  r> base !  throw ;

: dec.  ( n -- )         ['] . 10 base-execute ;
: dec.r ( n width -- )   ['] .r 10 base-execute ;
: hex.  ( u -- )         '$' emit  ['] u. 16 base-execute ;

\ Start a picture inside the one that is being built, and release it. The end of the outer
\ picture is held between the two.
: <<# ( -- )
   cell 0 do  0 hold  loop  picture-end @ picture-start @ !  picture-start @ picture-end ! ;

: #>> ( -- )
   picture-end @ picture 1024 + = if  -17 throw  then
   picture-end @  dup cell+ picture-start !  @ picture-end ! ;

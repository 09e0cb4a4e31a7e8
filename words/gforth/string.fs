\ What `require string.fs` gives: gforth's strings that grow. A variable holds 0, or the
\ address of a block on the heap with the length and then the characters.

\ Take u2 characters off the front of a buffer, and fill its end with blanks.
: delete ( buffer u1 u2 -- )
   over min  { buffer size gap }
   buffer gap +  buffer  size gap -  move  buffer size + gap -  gap blank ;

\ Put a string at the front of a buffer, whose last characters are lost.
: insert ( c-addr u1 buffer u2 -- )
   rot over min  { text buffer size gap }
   buffer  buffer gap +  size gap -  move  text buffer gap move ;

: $padding ( u -- bytes )          cell+ 4 cells + 1- -4 cells and ;
: $@len    ( addr -- u )           @ dup if  @  then ;
: $@       ( addr -- c-addr u )    @ dup if  dup cell+ swap @  else  0  then ;
: $off     ( addr -- )             dup @ free throw  off ;
: $!len    ( u addr -- )           2dup @ swap $padding resize throw  tuck swap !  ! ;

\ The text may be a part of the old string, so that is freed last.
: $! ( c-addr u addr -- )
   dup @ >r  dup off  tuck $!len  $@ move  r> free throw ;

: $ins ( c-addr u addr offset -- )
   >r  2dup $@len + over $!len  $@ r> over min /string  insert ;

: $+! ( c-addr u addr -- )   dup $@len $ins ;

: $del ( addr offset u -- )
   { string offset gap }
   string $@ offset over min /string  dup gap min to gap  gap delete
   string $@len gap - string $!len ;

\ The text before the first of a character, and the text after it.
: $split ( c-addr u char -- c-addr1 u1 c-addr2 u2 )
   >r 2dup r> scan  tuck 2>r -  2r> dup if  1 /string  then ;

\ Run xt ( c-addr u -- ) on each part of a string.
: $iter ( i*x addr char xt -- j*x )
   { separator xt }  $@  begin  dup  while  separator $split 2>r  xt execute  2r>  repeat  2drop ;

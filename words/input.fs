\ The words on the input source, which may be a block.

\ block.fs sets this, and no block is read before that is loaded.
defer block>source private

: refill ( -- flag )   blk @ if  blk @ 1+ block>source true  else  next-line  then ;

: save-input ( -- x1 x2 x3 x4 4 )   >in @  line@  blk @  source-id  4 ;

: restore-input ( x1 ... xn n -- flag )
   dup 4 <> if  0 ?do  drop  loop  true exit  then  drop
   source-id <> if  drop 2drop true exit  then
   ?dup-if  block>source drop  else  line! 0= if  drop true exit  then  then
   >in !  false ;

\ The next word, from a later line if need be. It is empty at the end of the input.
: next-word ( "word" -- c-addr u )
   begin  parse-name dup 0=  while  refill  while  2drop  repeat  then ; private

: is-char? ( c-addr u char -- flag )   >r 1 = if  c@ r> =  else  r> 2drop false  then ; private

\ The same, but past any comments.
: next-code ( "word" -- c-addr u )
   begin
      next-word  2dup '(' is-char? if  2drop postpone (  false  else
      2dup '\' is-char? if  2drop postpone \  false  else  true  then  then
      ?exit
   again ; private

\ Older names.
synonym parse-word parse-name    synonym name parse-name

variable span
variable line-length private

: expect    ( c-addr u -- )   accept span ! ;
: sword     ( char "text" -- c-addr u )   word count ;
: tib       ( -- c-addr )     source drop ;
: #tib      ( -- addr )       source nip line-length !  line-length ;
: interpret ( i*x "line" -- j*x )   parse-area  dup >in +!  evaluate ;

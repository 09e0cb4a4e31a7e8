\ The Block word set, over the file blocks.fb in the working directory. Updated blocks are saved
\ when the program ends.

1024 constant /block private    64 constant c/l    16 constant l/s
8 constant #buffers private

\ A buffer is the number of its block plus one, or 0; whether it is updated; and its text.
: updated     ( buffer -- addr )   cell+ ; private
: buffer-text ( buffer -- addr )   2 cells + ; private

/block 2 cells + constant /buffer private
#buffers /buffer * buffer: buffers private

: each-buffer ( -- end start )   buffers #buffers /buffer * bounds ; private

variable current-buffer private   buffers current-buffer !
variable next-buffer private
variable block-file private
variable scr

\ Only a file that is missing is created, since creating one empties it.
: use-file ( c-addr u -- )
   2dup r/w open-file  dup -38 = if  2drop r/w create-file  else  2nip  then
   throw block-file ! ; private

: block-fileid ( -- fileid )   block-file @ 0= if  s" blocks.fb" use-file  then  block-file @ ; private

: seek-block ( buffer -- c-addr u fileid )
   dup @ 1- /block um* block-fileid reposition-file throw  buffer-text /block block-fileid ; private

: read-buffer ( buffer -- )
   dup buffer-text /block blank  seek-block read-file if  -33 throw  then  drop ; private

: save-buffer ( buffer -- )
   dup updated @ if  dup seek-block write-file if  -34 throw  then  then  updated off ; private

: save-buffers  ( -- )   each-buffer do  i save-buffer  /buffer +loop ;
: empty-buffers ( -- )   each-buffer do  0 0 i 2!  /buffer +loop ;
: flush         ( -- )   save-buffers empty-buffers ;
: update        ( -- )   current-buffer @  dup @ 0<>  swap updated ! ;

: holding ( u -- buffer | 0 )
   1+ each-buffer do  dup i @ = if  drop i unloop exit  then  /buffer +loop  drop 0 ; private

\ Buffers are given out in turn.
: assign-buffer ( u -- buffer )
   next-buffer @ 1+ #buffers mod  dup next-buffer !  /buffer * buffers +
   dup save-buffer  swap 1+ over !  dup read-buffer ; private

: block ( u -- addr )
   dup $100000 u>= if  -35 throw  then
   dup holding ?dup-if  nip  else  assign-buffer  then  dup current-buffer !  buffer-text ;

: buffer ( u -- addr )   block ;

: load ( i*x u -- j*x )       dup 0= if  -35 throw  then  dup block /block rot (load) ;
: thru ( i*x u1 u2 -- j*x )   1+ swap +do  i load  loop ;

: list ( u -- )
   dup scr !  cr ." Screen " dup .
   block  16 0 do  cr i 2 .r space  dup c/l -trailing type  c/l +  loop  drop cr ;

: +load ( i*x n -- j*x )       blk @ + load ;
: +thru ( i*x n1 n2 -- j*x )   blk @ + swap blk @ + swap thru ;
: -->   ( -- )                 refill drop ; immediate

: open-blocks ( c-addr u -- )
   flush  block-file @ ?dup-if  close-file throw  0 block-file !  then  use-file ;

: use ( "name" -- )   parse-name open-blocks ;

:noname ( u -- )   dup blk !  block /block source! ;  is block>source

' save-buffers at-exit

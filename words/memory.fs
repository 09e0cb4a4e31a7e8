\ The Memory-Allocation word set. The kernel keeps the large blocks. Small ones wait in a list
\ for each size, so that taking one or giving it back is a few instructions.
\
\ The cell before a small block is its header. While the block is in use, that holds its size
\ mixed with its address, so FREE can tell a block from any other address.

\ Sizes are multiples of 16, with the header. This is the largest, and also the mask of all.
$1f0 constant small-sizes private

small-sizes 2/ cell+ buffer: free-lists private

: free-list ( size -- addr )   2/ free-lists + ; private
: header    ( addr -- addr' )  cell - ; private

\ The size of a small block that is in use, and 0 for any other address.
: small-size ( addr -- size | 0 )
   dup data-end - heap-end data-end - u< 0= if  drop 0 exit  then
   dup header @ invert xor  dup small-sizes invert and 0= and ; private

: allocated ( addr | 0 -- addr ior )   dup 0= -59 and ; private

: allocate ( u -- addr ior )
   dup small-sizes cell - u> if  allocate-large allocated exit  then
   cell+ 15 + -16 and >r
   r@ free-list @  ?dup-0=-if  r@ new-blocks  dup 0= if  rdrop -59 exit  then  then
   dup @ r@ free-list !  dup off
   dup r> xor invert  over header !  0 ;

: free ( addr -- ior )
   dup small-size ?dup-0=-if  free-large exit  then
   over header off  free-list  2dup @ swap !  !  0 ;

: resize ( addr u -- addr' ior )
   over 0= if  nip allocate exit  then
   over small-size ?dup-0=-if  resize-large exit  then
   cell - >r  dup r@ u<= if  rdrop drop 0 exit  then
   allocate if  rdrop drop -61 exit  then
   2dup r> move  swap free ;

\ gforth's strings on the heap.

: save-mem ( c-addr u -- c-addr' u )   dup allocate throw  swap 2dup 2>r move 2r> ;

\ Free the string that a 2VARIABLE holds.
: free-mem-var ( addr -- )   dup 2@ drop free throw  0 0 rot 2! ;

\ Make a block longer. The first address is that of the new part.
: extend-mem ( addr1 u1 u -- addr addr2 u2 )   over >r + tuck resize throw  dup r> + swap rot ;

: append ( c-addr1 u1 c-addr2 u2 -- c-addr u )   2>r r@ extend-mem  rot 2r> rot swap move ;
: s+     ( c-addr1 u1 c-addr2 u2 -- c-addr u )   2swap save-mem 2swap append ;

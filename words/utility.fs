\ gforth's further words on cells.

0 constant nil    2 constant /w    4 constant /l

: 2rdrop ( R: a b -- )                  rdrop rdrop ; compile-only
: 2tuck  ( a b c d -- c d a b c d )     2swap 2over ;
: third  ( a b c -- a b c a )           2 pick ;
: fourth ( a b c d -- a b c d a )       3 pick ;
: under+ ( n1 x n2 -- n1+n2 x )         rot + swap ;
: umin   ( u1 u2 -- u )                 2dup u> if  swap  then  drop ;
: umax   ( u1 u2 -- u )                 2dup u< if  swap  then  drop ;
: cell-  ( addr -- addr' )              cell - ;
: char-  ( addr -- addr' )              1- ;

synonym u= =    synonym u<> <>

\ Set, clear or flip the bits of a mask in a byte.
: cset    ( mask addr -- )   tuck c@ or swap c! ;
: creset  ( mask addr -- )   tuck c@ swap invert and swap c! ;
: ctoggle ( mask addr -- )   tuck c@ xor swap c! ;

\ Start a node at HERE, at the head of a list.
: linked ( list -- )   here over @ , swap ! ;

: clearstack  ( i*x -- )   begin  depth  while  drop  repeat ;
: clearstacks ( i*x -- )   clearstack  begin  fdepth  while  fdrop  repeat ;

\ Every word checks the depth of the stack for itself.
: ?stack ( -- ) ;

\ Numbers of 16 and 32 bits, with the low byte first.
: w@  ( addr -- u )     count swap c@ 8 lshift or ;
: w!  ( x addr -- )     over 8 rshift over char+ c!  c! ;
: sw@ ( addr -- n )     w@ 48 lshift 48 arshift ;
: sl@ ( addr -- n )     l@ 32 lshift 32 arshift ;
: w,  ( x -- )          here /w allot w! ;
: l,  ( x -- )          here /l allot l! ;

synonym uw@ w@    synonym ul@ l@    synonym maxalign align    synonym maxaligned aligned
synonym cfalign align               synonym cfaligned aligned

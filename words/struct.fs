\ Structures: those of the Facility word set, and gforth's.

: naligned ( addr n -- addr' )   1- tuck + swap invert and ;

synonym nalign naligned

: begin-structure ( "name" -- addr 0 )   create here 0 0 ,  does> @ ;
: end-structure   ( addr size -- )       swap ! ;

\ A field is a definition, so that its offset is a number wherever it is inlined.
: +field  ( offset size "name" -- offset' )
   over + swap >r  :  r> postpone literal  postpone +  postpone ; ;

: field:   ( offset "name" -- offset' )   aligned cell +field ;
: cfield:  ( offset "name" -- offset' )   1 chars +field ;
: 2field:  ( offset "name" -- offset' )   aligned 2 cells +field ;
: ffield:  ( offset "name" -- offset' )   field: ;
: dffield: ( offset "name" -- offset' )   field: ;
: sffield: ( offset "name" -- offset' )   4 naligned 4 +field ;

\ In gforth's, a type is its alignment and its size:
\   struct  cell% field next  float% field weight  end-struct node%

: char%   ( -- align size )   1 1 ;
: cell%   ( -- align size )   cell cell ;
: double% ( -- align size )   cell 2 cells ;
: float%  ( -- align size )   cell% ;
: dfloat% ( -- align size )   cell% ;
: sfloat% ( -- align size )   4 4 ;

: struct ( -- align size )   1 0 ;

: field ( align1 offset align size "name" -- align2 offset' )
   >r  tuck naligned  r> +field  >r max r> ;

: end-struct ( align size "name" -- )   over naligned 2constant ;

: %size      ( align size -- size )       nip ;
: %alignment ( align size -- align )      drop ;
: %align     ( align size -- )            drop here swap naligned here - allot ;
: %allot     ( align size -- addr )       tuck %align  here swap allot ;
: %allocate  ( align size -- addr ior )   nip allocate ;
: %alloc     ( align size -- addr )       %allocate throw ;

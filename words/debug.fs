\ gforth's assertions and tracing.

variable assert-level  1 assert-level !

\ An assertion above the level is a comment.
: assertion ( level "text" -- )   assert-level @ > if  postpone (  then ; private

: assert0( ( -- )   0 assertion ; immediate
: assert1( ( -- )   1 assertion ; immediate
: assert2( ( -- )   2 assertion ; immediate
: assert3( ( -- )   3 assertion ; immediate
: assert(  ( -- )   1 assertion ; immediate

: check-assertion ( flag -- )   0= abort" failed assertion" ; private

: ) ( -- )   postpone check-assertion ; immediate compile-only

: .place ( c-addr u line -- )   [: cr >r type ." :" r> 0 dec.r ." :" .s cr ;] stderr outfile-execute ; private

\ Show this place and the stack, on standard error.
: ~~ ( -- )
   sourcefilename postpone sliteral  sourceline# postpone literal  postpone .place ;
   immediate compile-only

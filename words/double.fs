\ The Double-Number word set. The more significant cell is on top.

: 2rot ( d1 d2 d3 -- d2 d3 d1 )   2>r 2swap 2r> 2swap ;

: 2constant ( a b "name" -- )   create , ,  does> 2@ ;
: 2variable ( "name" -- )       create 0 , 0 , ;
: 2value    ( a b "name" -- )   create , ,  ['] 2! stored-by  does> 2@ ;
: 2,        ( a b -- )          , , ;

: d0= ( d -- flag )          or 0= ;
: d0< ( d -- flag )          nip 0< ;
: d=  ( d1 d2 -- flag )      rot = >r = r> and ;
: d<  ( d1 d2 -- flag )      rot 2dup = if  2drop u<  else  > nip nip  then ;
: du< ( ud1 ud2 -- flag )    rot 2dup = if  2drop u<  else  u> nip nip  then ;
: d>  ( d1 d2 -- flag )      2swap d< ;

: d<>  ( d1 d2 -- flag )     d= 0= ;
: d<=  ( d1 d2 -- flag )     d> 0= ;
: d>=  ( d1 d2 -- flag )     d< 0= ;
: du>  ( ud1 ud2 -- flag )   2swap du< ;
: du<= ( ud1 ud2 -- flag )   du> 0= ;
: du>= ( ud1 ud2 -- flag )   du< 0= ;
: d0<> ( d -- flag )         d0= 0= ;
: d0>  ( d -- flag )         0. d> ;
: d0<= ( d -- flag )         d0> 0= ;
: d0>= ( d -- flag )         d0< 0= ;

synonym du= d=    synonym du<> d<>

: d+      ( d1 d2 -- d )     rot + >r  tuck +  tuck u>  r> swap - ;
: d>s     ( d -- n )         drop ;
: m+      ( d n -- d' )      s>d d+ ;
: dnegate ( d -- -d )        invert swap invert swap 1 m+ ;
: d-      ( d1 d2 -- d )     rot swap - >r  2dup u< >r -  r> r> + ;
: dabs    ( d -- ud )        dup 0< if  dnegate  then ;
: ?dnegate ( d n -- d' )      0< if  dnegate  then ;
: d2*     ( d -- d' )        2dup d+ ;
: d2/     ( d -- d' )        dup 63 lshift rot 1 rshift or  swap 2/ ;
: dmin    ( d1 d2 -- d )     2over 2over d> if  2swap  then  2drop ;
: dmax    ( d1 d2 -- d )     2over 2over d< if  2swap  then  2drop ;

\ Three cells hold the product in M*/.
: ut* ( ud u -- ut )         tuck 2>r  um* 0  2r> um* d+ ; private
: ut/ ( ut u -- rem ud )     dup >r um/mod  r> swap >r um/mod  r> ; private

\ Multiply by n1, then divide by n2, rounding towards negative infinity.
: m*/ ( d n1 n2 -- d' )
   2dup xor 3 pick xor >r  abs >r  abs >r dabs r> ut*  r> ut/
   r> 0< if  dnegate rot 0<> m+  else  rot drop  then ;

: ud.r ( ud width -- )   >r  >numeral  r> type-right ;
: d.r  ( d width -- )    >r  tuck dabs >numeral rot signed  r> type-right ;
: ud.  ( ud -- )         0 ud.r space ;
: d.   ( d -- )          0 d.r space ;

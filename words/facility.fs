\ The Facility word set: structures, the terminal and the date.

: begin-structure ( "name" -- addr 0 )   create here 0 0 ,  does> @ ;
: end-structure   ( addr size -- )       swap ! ;

\ A field is a definition, so that its offset is a number wherever it is inlined.
: +field  ( offset size "name" -- offset' )
   over + swap >r  :  r> postpone literal  postpone +  postpone ; ;

: field:  ( offset "name" -- offset' )   aligned cell +field ;
: cfield: ( offset "name" -- offset' )   1 chars +field ;

: csi      ( -- )       27 emit ." [" ; private
: .decimal ( u -- )     base @ swap decimal 0 u.r base ! ; private
: at-xy    ( x y -- )   csi 1+ .decimal ." ;" 1+ .decimal ." H" ;
: page     ( -- )       csi ." 2J"  0 0 at-xy ;
: emit?    ( -- flag )  true ;

: leap?      ( year -- flag )    dup 100 mod 0= if  100 /  then  4 mod 0= ; private
: year-days  ( year -- u )       leap? if  366  else  365  then ; private

: month-days ( month year -- u )
   over 2 = if  nip year-days 337 -  else  drop dup 8 / + 1 and 30 +  then ; private

\ Days count from the start of 1970.
: days>date ( days -- day month year )
   1970  begin  2dup year-days >=  while  tuck year-days - swap 1+  repeat  >r
   1  begin  2dup r@ month-days >=  while  tuck r@ month-days - swap 1+  repeat
   swap 1+ swap r> ; private

: time&date ( -- second minute hour day month year )
   utime 1000000 um/mod nip  60 /mod 60 /mod 24 /mod  days>date ;

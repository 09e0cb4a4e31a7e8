\ The Facility word set: the screen and the date. See also struct.fs and keys.fs.

: csi      ( -- )       27 emit ." [" ; private
: .decimal ( u -- )     base @ swap decimal 0 u.r base ! ; private
: at-xy    ( x y -- )   csi 1+ .decimal ." ;" 1+ .decimal ." H" ;
: page     ( -- )       csi ." 2J"  0 0 at-xy ;
: emit?    ( -- flag )  true ;
: rows     ( -- u )     form drop ;
: cols     ( -- u )     form nip ;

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

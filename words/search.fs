\ The Search-Order word set, and MARKER, which restores the order.

: search-wordlist ( c-addr u wid -- 0 | xt 1 | xt -1 )   find-name-in dup if  found  then ;

: some-order ( -- widn ... wid1 n )   get-order  dup 0= if  -50 throw  then ; private
: drop-order ( widn ... wid1 n -- )   0 ?do  drop  loop ; private

: only        ( -- )       -1 set-order ;
: also        ( -- )       some-order  over swap 1+  set-order ;
: previous    ( -- )       some-order  nip 1-  set-order ;
: >order      ( wid -- )   >r get-order r> swap 1+  set-order ;
: definitions ( -- )       some-order  over set-current  drop-order ;

: search-first ( wid -- )     >r some-order nip r> swap  set-order ; private
: forth        ( -- )         forth-wordlist search-first ;
: root         ( -- )         forth ;
: seal         ( -- )         some-order over >r drop-order  r> 1 set-order ;
: vocabulary   ( "name" -- )  wordlist create ,  does> @ search-first ;

: .wordlist ( wid -- )
   dup forth-wordlist = if  drop ." forth "  else  ." wordlist-" .  then ; private

: order ( -- )
   ." search: "  get-order 0 ?do  .wordlist  loop  ."  current: " get-current .wordlist ;

: order, ( -- )            get-order dup ,  0 ?do  ,  loop ; private
: order@ ( addr -- widn ... wid1 n )   dup @ tuck cells over +  -do  i @ swap  cell -loop ; private

: marker ( "name" -- )
   here create latest , ,  get-current ,  order,
   does>  dup 2@ forget-from dp !  dup 2 cells + @ set-current  3 cells + order@ set-order ;

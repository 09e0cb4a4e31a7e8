\ The Extended-Character word set, for UTF-8. XC@+ is in text.fs, and X-WIDTH in the kernel.

: xc-size ( xchar -- u )   1 swap  dup $7f u> >r  dup $7ff u> >r  $ffff u> r> + r> + - ;

\ The size of the character that starts with a byte. One that starts none counts as one.
: size-by-first ( char -- u )   1 swap  dup $bf > >r  dup $df > >r  $ef > r> + r> + - ; private

: continues? ( c-addr -- flag )   c@ $c0 and $80 = ; private

: x-size ( xc-addr u -- u' )      if  c@ size-by-first  else  drop 0  then ;
: xc@    ( xc-addr -- xchar )     xc@+ nip ;
: xchar+ ( xc-addr -- xc-addr' )  dup c@ size-by-first + ;
: xchar- ( xc-addr -- xc-addr' )  begin  1-  dup continues? 0=  until ;

\ The last bytes take six bits each, and the first says how many there are.
: xc!+ ( xchar xc-addr -- xc-addr' )
   over $80 u< if  tuck c! char+ exit  then
   over xc-size 2dup + >r  dup >r
   1- over + do  i i' = ?leave  dup $3f and $80 or i c!  6 rshift  -1 +loop
   $ff00 r@ rshift or  r> r@ swap - c!  r> ;

: xc!+? ( xchar xc-addr u -- xc-addr' u' flag )
   2 pick xc-size  2dup u< if  drop rot drop false exit  then
   - >r xc!+ r> true ;

: xc, ( xchar -- )   here over xc-size allot xc!+ drop ;

: +x/string ( xc-addr u -- xc-addr' u' )   2dup x-size /string ;
: x\string- ( xc-addr u -- xc-addr u' )    over + xchar- over - ;

: -trailing-garbage ( xc-addr u -- xc-addr u' )
   dup if  2dup x\string-  2dup + xchar+  4 pick - 3 pick <> if  2swap  then  2drop  then ;

8 buffer: encoded private

: encode ( xchar -- c-addr u )   encoded xc!+  encoded tuck - ; private

: xemit    ( xchar -- )     encode type ;
: xhold    ( xchar -- )     encode holds ;
: xc-width ( xchar -- n )   encode x-width ;

: xkey? ( -- flag )   key? ;

: xkey ( -- xchar )
   key  dup $80 < ?exit
   dup encoded c!  size-by-first 1 ?do  key encoded i + c!  loop  encoded xc@ ;

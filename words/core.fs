\ The Core word set and its extensions: stacks, arithmetic, memory and defining words.
\ Its loops are in loops.fs, and its words for text in text.fs.
\
\ Small words are inlined, and the system's have no return address on the return stack, so a
\ word such as 2>R is an ordinary definition that costs nothing. Only the word sets can find
\ a word that is marked PRIVATE.

0 constant false    -1 constant true    32 constant bl    8 constant cell

\ Stacks

: noop   ( -- ) ;
: -rot   ( a b c -- c a b )              rot rot ;
: tuck   ( a b -- b a b )                swap over ;
: 2dup   ( a b -- a b a b )              over over ;
: 2drop  ( a b -- )                      drop drop ;
: 2swap  ( a b c d -- c d a b )          rot >r rot r> ;
: 2over  ( a b c d -- a b c d a b )      3 pick 3 pick ;
: 2nip   ( a b c d -- c d )              2swap 2drop ;
: rdrop  ( R: a -- )                     r> drop ; compile-only
: 2>r    ( a b -- ) ( R: -- a b )        swap >r >r ; compile-only
: 2r>    ( -- a b ) ( R: a b -- )        r> r> swap ; compile-only
: 2r@    ( -- a b ) ( R: a b -- a b )    i' i ; compile-only

\ Comparisons

: <>     ( a b -- flag )         = 0= ;
: >      ( n1 n2 -- flag )       swap < ;
: <=     ( n1 n2 -- flag )       > 0= ;
: >=     ( n1 n2 -- flag )       < 0= ;
: u>     ( u1 u2 -- flag )       swap u< ;
: u<=    ( u1 u2 -- flag )       u> 0= ;
: u>=    ( u1 u2 -- flag )       u< 0= ;
: 0<>    ( x -- flag )           0 <> ;
: 0<     ( n -- flag )           0 < ;
: 0>     ( n -- flag )           0 > ;
: 0<=    ( n -- flag )           0 <= ;
: 0>=    ( n -- flag )           0 >= ;
: within ( n low high -- flag )  over - >r - r> u< ;

\ Arithmetic. Division rounds towards negative infinity.

: 1+     ( n -- n+1 )                1 + ;
: 1-     ( n -- n-1 )                1 - ;
: 2*     ( n -- 2n )                 1 lshift ;
: 2/     ( n -- n/2 )                1 arshift ;
: negate ( n -- -n )                 0 swap - ;
: s>d    ( n -- d )                  dup 63 arshift ;
: abs    ( n -- u )                  s>d tuck xor swap - ;
: min    ( n1 n2 -- n )              2dup > if swap then drop ;
: max    ( n1 n2 -- n )              2dup < if swap then drop ;
: /mod   ( n1 n2 -- rem quot )       2dup / >r r@ * - r> ;
: um*    ( u1 u2 -- ud )             2dup * -rot um*high ;
: m*     ( n1 n2 -- d )              2dup 0< and >r  over 0< over and >r  um* r> - r> - ;

: divided ( low n quot -- rem quot )  dup >r * - r> ; private
: um/mod ( ud u -- rem quot )        2 pick over 2>r  um/  2r> rot divided ;
: sm/rem ( d n -- rem quot )         2 pick over 2>r  sm/  2r> rot divided ;

\ Most double-cell numbers fit in one cell, which is quicker to divide.
: fm/mod ( d n -- rem quot )
   >r  over 0< over = if  drop r> /mod  else  over swap r@ fm/  r> swap divided  then ;

: */mod  ( n1 n2 n3 -- rem quot )    >r m* r> fm/mod ;
: */     ( n1 n2 n3 -- quot )        */mod nip ;

\ Memory

: cells   ( n -- bytes )             3 lshift ;
: cell+   ( addr -- addr' )          cell + ;
: chars   ( n -- bytes ) ;
: char+   ( addr -- addr' )          1+ ;
: aligned ( addr -- addr' )          7 + -8 and ;
: bounds  ( addr u -- end addr )     over + swap ;
: +!      ( n addr -- )              tuck @ + swap ! ;
: 2@      ( addr -- a b )            dup cell+ @ swap @ ;
: 2!      ( a b addr -- )            tuck ! cell+ ! ;
: on      ( addr -- )                true swap ! ;
: off     ( addr -- )                false swap ! ;
: erase   ( addr u -- )              0 fill ;
: perform ( i*x addr -- j*x )        @ execute ;
: here    ( -- addr )                dp @ ;
: unused  ( -- u )                   data-end here - ;
: align   ( -- )                     here aligned here - allot ;
: c,      ( char -- )                here 1 allot c! ;
: buffer: ( u "name" -- )            create allot ;

\ Compiling

: endif     ( C: orig -- )           postpone then ; immediate compile-only
: 2literal  ( a b -- )               swap postpone literal postpone literal ; immediate compile-only

\ Values and deferred words. Each knows the word ( i*x addr -- ) that TO stores with.

\ Throw, with a message for when nothing catches it.
: fail ( c-addr u n -- )   dup >r (message)  r> throw ; private

: value ( x "name" -- )   create ,  ['] ! stored-by  does> @ ;

: unset  ( -- )             s" a deferred word has not been set" -21 fail ; private
: defer  ( "name" -- )      create ['] unset ,  ['] ! stored-by  does> perform ;
: defer@ ( xt -- xt' )      >body @ ;
: defer! ( xt' xt -- )      >body ! ;

: storing ( "name" -- addr xt )
   ' dup >storer  dup 0= if  s" this is no value, deferred word or local" -32 fail  then
   swap >body swap ; private

: local-next? ( "name" -- "name" flag )   >in @  parse-name local-kind  swap >in ! ; private

\ These words do one thing when they are interpreted, and another when they are compiled.

:noname ( i*x "name" -- )   storing execute ;
:noname ( "name" -- )
   local-next? if  parse-name to-local,  else  storing swap postpone literal compile,  then ;
interpret/compile: to

:noname ( xt "name" -- )   ' defer! ;
:noname ( "name" -- )      ' >body postpone literal  postpone ! ;
interpret/compile: is

:noname ( "name" -- xt )   ' defer@ ;
:noname ( "name" -- )      ' >body postpone literal  postpone @ ;
interpret/compile: action-of

: bye       ( -- )                   0 (bye) ;

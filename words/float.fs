\ The Floating-Point word set. Floats are IEEE doubles, on a stack of their own. Arithmetic and
\ the mathematical functions are in the kernel, and printing is in float-text.fs.

3.141592653589793e fconstant pi

: fnip  ( F: a b -- b )       fswap fdrop ;
: ftuck ( F: a b -- b a b )   fswap fover ;
: f>r   ( F: r -- ) ( R: -- x )       f>bits >r ; compile-only
: fr>   ( F: -- r ) ( R: x -- )       r> bits>f ; compile-only
: fr@   ( F: -- r ) ( R: x -- x )     r@ bits>f ; compile-only

\ With a NaN, only F<> and F0<> hold.
: f>   ( F: r1 r2 -- ) ( -- flag )   fswap f< ;
: f>=  ( F: r1 r2 -- ) ( -- flag )   fswap f<= ;
: f0=  ( F: r -- ) ( -- flag )       0e f= ;
: f0<> ( F: r -- ) ( -- flag )       0e f<> ;
: f0<  ( F: r -- ) ( -- flag )       0e f< ;
: f0<= ( F: r -- ) ( -- flag )       0e f<= ;
: f0>  ( F: r -- ) ( -- flag )       0e f> ;
: f0>= ( F: r -- ) ( -- flag )       0e f>= ;

: f~abs ( F: r1 r2 r3 -- ) ( -- flag )   frot frot f- fabs f> ;

: f~rel ( F: r1 r2 r3 -- ) ( -- flag )
   2 fpick fabs  2 fpick fabs f+  f*  f~abs ;

\ A tolerance of 0 asks for the same bits, and a negative one is relative.
: f~ ( F: r1 r2 r3 -- ) ( -- flag )
   fdup f0= if  fdrop f>bits f>bits = exit  then
   fdup f0> if  f~abs  else  fnegate f~rel  then ;

: fmin    ( F: r1 r2 -- r )          fover fover f< if  fdrop  else  fnip  then ;
: fmax    ( F: r1 r2 -- r )          fover fover f< if  fnip  else  fdrop  then ;
: f2*     ( F: r -- r' )             2e f* ;
: f2/     ( F: r -- r' )             0.5e f* ;
: 1/f     ( F: r -- r' )             1e fswap f/ ;
: f**2    ( F: r -- r' )             fdup f* ;
: fm*     ( n -- ) ( F: r -- r' )    s>f f* ;
: fm/     ( n -- ) ( F: r -- r' )    s>f f/ ;
: fm*/    ( n1 n2 -- ) ( F: r -- r' )   swap fm* fm/ ;
: falog   ( F: r -- r' )             10e fswap f** ;
: fsincos ( F: r -- sine cosine )    fdup fsin fswap fcos ;

\ Most double-cell numbers fit in one cell, which converts in one instruction.
: d>f ( d -- ) ( F: -- r )   over 0< over = if  drop s>f  else  (d>f)  then ;
: f>d ( F: r -- ) ( -- d )   fdup fabs 9e18 f< if  f>s s>d  else  fdup f>low f>high  then ;

\ Memory. A float takes a cell, and a single-precision one takes four bytes.

8 constant float

: f@  ( addr -- ) ( F: -- r )   @ bits>f ;
: f!  ( addr -- ) ( F: r -- )   f>bits swap ! ;
: f,  ( F: r -- )               f>bits , ;
: sf@ ( addr -- ) ( F: -- r )   l@ single>f ;
: sf! ( addr -- ) ( F: r -- )   f>single swap l! ;

: sfloats   ( n -- bytes )       4 * ;
: sfloat+   ( addr -- addr' )    4 + ;
: sfaligned ( addr -- addr' )    3 + -4 and ;
: sfalign   ( -- )               here sfaligned here - allot ;

synonym floats cells     synonym float+ cell+     synonym faligned aligned    synonym falign align
synonym dfloats cells    synonym dfloat+ cell+    synonym dfaligned aligned   synonym dfalign align
synonym df@ f@           synonym df! f!

: fvariable ( "name" -- )               variable ;
: fvalue    ( "name" -- ) ( F: r -- )   create f,  ['] f! stored-by  does> f@ ;

\ The dot product of two vectors, and y = r*x + y. A stride is in bytes.

: next-pair ( x stride1 y stride2 -- x' stride1 y' stride2 )
   2swap tuck + swap  2swap tuck + swap ; private

: v* ( x stride1 y stride2 u -- ) ( F: -- r )
   0e  0 ?do  3 pick f@  over f@ f* f+  next-pair  loop  2drop 2drop ;

: faxpy ( x stride1 y stride2 u -- ) ( F: r -- )
   0 ?do  fdup 3 pick f@ f*  over f@ f+ over f!  next-pair  loop  2drop 2drop fdrop ;

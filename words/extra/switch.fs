\ C's switch, case and default for SysY:
\
\   syforth run --words words/extra/switch.fs program.sy
\
\ One pass meets the cases one at a time, so each case compiles its own test where it
\ stands. A test that fails branches to the next test, and code that falls through from
\ the case above branches over the test. A switch gathers breaks but not continues, so
\ continue still reaches the loop around it.

\ The innermost switch. Its entries wait here, as a case may stand under other entries.
variable subject      \ the value that its cases are compared with
variable next-test    \ the orig that leads to the next test; 0 outside any switch
variable fallback     \ the dest of its default, or 0
variable first-case   \ where the numbers of its cases start in data space

: save-switch    ( -- x1 x2 x3 x4 )   subject @  next-test @  fallback @  first-case @ ;
: restore-switch ( x1 x2 x3 x4 -- )   first-case !  fallback !  next-test !  subject ! ;

: in-switch? ( -- flag )
   next-test @ dup 0= if  s" this label is outside any `switch`" refuse  then ;

: taken? ( n -- flag )
   here first-case @ ?do
      dup i @ = if  drop true unloop exit  then
   1 cells +loop  drop false ;

\ Note that a number has its case.
: take ( n -- )   dup taken? if  s" this `switch` has that case already" refuse  then  , ;

: compile-case ( n -- )
   postpone ahead  swap                                 ( C: over-test ) ( n )
   next-test @ postpone then  label switch.test
   subject @ swap equals  postpone if  next-test !
   postpone then  label switch.case ;

: compile-default ( -- )
   fallback @ if  s" this `switch` has a `default` already" refuse exit  then
   postpone begin  label switch.default  fallback ! ;

\ The last case falls out of the switch. When every test has failed, go back to the default.
: end-cases ( -- )
   postpone ahead  breaks park
   next-test @ postpone then  label switch.other
   fallback @ ?dup if  postpone again  then
   first-case @ here - allot ;

\ A label is part of the statement after it, which may be the body of an if or a loop.
: labelled ( -- )   statement-next? if  statement  then ;

statements set-current

: switch ( -- )
   save-switch
   expect (  expression subject !  expect )
   0 fallback !  align here first-case !
   breaks gather  postpone ahead next-test !
   statement  end-cases
   breaks land  label switch.end
   restore-switch ;

: case ( -- )
   constant-expression  expect :                        ( n known? )
   in-switch? and if  dup take compile-case  else  drop  then
   labelled ;

: default ( -- )   expect :  in-switch? if  compile-default  then  labelled ;

forth-wordlist set-current

\ C's switch, case and default. The compiler loads this file for a program that has a switch.
\
\ One pass meets the cases one at a time, so the tests come last, when all are known. The
\ switch branches ahead to them. Each label is a dest, and the tests branch back to it.
\
\ The compiler keeps the labels of each open switch, and checks them:
\   selector       ( -- )               reads the value in parentheses, and opens a list of labels
\   case-label     ( dest -- )          reads a constant, and adds the dest to the list under it
\   default-label  ( dest -- )
\   end-labels     ( -- dest|0 count )  closes the list: its default, and how many cases it has
\ The cases are then numbered from 0, in rising order of their constants:
\   is-case        ( i -- dest )        the condition that the value is the constant of case i
\   below-case     ( i -- )             the condition that it is less

\ Test the cases from FIRST up to END, one by one. If none is the one, leave the search.
: test-cases ( first end -- )
   begin  over over <  while
      over is-case  opposite postpone until  label switch.test
      swap 1 + swap
   repeat
   drop drop  breaks jump-out ;

\ A binary search: halve the cases until three or fewer are left.
: search-cases ( first end -- )
   over 3 +  over < 0= if  test-cases exit  then
   over over + 2 /  swap >r >r                          ( first ) ( R: end middle )
   r@ below-case  postpone if  label switch.lower       ( first orig )
   swap r@ recurse
   postpone then  label switch.upper
   r> r> recurse ;

\ Branch to the case that has the value, or else to the default. With none, go on.
: choose-case ( dest|0 count -- )
   breaks gather  0 swap search-cases  breaks land  label switch.other
   ?dup if  postpone again  then ;

\ A label is part of the statement after it, which may be the body of an if or a loop.
: labelled ( -- )   expect :  statement-next? if  statement  then ;

statements set-current

\ It gathers breaks but not continues, so continue still reaches the loop around it.
: switch ( -- )
   selector  breaks gather
   postpone ahead                                       ( C: to-tests )
   statement  breaks jump-out
   postpone then  label switch.test
   end-labels choose-case
   breaks land  label switch.end ;

: case    ( -- )   postpone begin  label switch.case     case-label     labelled ;
: default ( -- )   postpone begin  label switch.default  default-label  labelled ;

forth-wordlist set-current

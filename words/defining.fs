\ gforth's further words for defining and compiling.

\ Programs turn this off. syforth never remarks on a redefinition, so nothing reads it.
variable warnings

: \g        ( "line" -- )   postpone \ ; immediate
: ]l        ( x -- )        ] postpone literal ;
: noname    ( -- )          pad 0 nextname ;
: latestxt  ( -- xt )       latest dup if  name>xt  then ;
: recursive ( -- )          reveal ; immediate compile-only

\ Compile what a deferred word does now.
: defers ( "name" -- )   ' defer@ compile, ; immediate compile-only

synonym lastxt latestxt        synonym restrict compile-only  synonym what's action-of
synonym user variable          synonym auser variable         synonym avariable variable
synonym aconstant constant     synonym avalue value           synonym aliteral literal
synonym a, ,                   synonym a! !

: <is> ( xt "name" -- )   ' defer! ;
: [is] ( "name" -- )      postpone is ; immediate compile-only

\ What adds to the value or local that is named next.
: adder ( "name" -- "name" xt )
   >in @ >r
   local-next? ?dup-0=-if  storing nip  dup ['] 2! =  swap ['] f! = 2* + negate 1+  then
   r> >in !
   case  2 of  ['] d+  endof  3 of  ['] f+  endof  ['] + swap  endcase ; private

\ Interpret or compile the next name, and leave it to be parsed again.
: peek ( i*x "name" -- j*x "name" )   >in @ >r  parse-name evaluate  r> >in ! ; private

:noname ( x "name" -- )   adder >r peek r> execute  storing execute ;
:noname ( "name" -- )     adder >r peek r> compile,  postpone to ;
interpret/compile: +to

\ In `: kind ... uw ur CONST-DOES> code ;`, KIND defines a word that pushes those uw cells and ur
\ floats, and then runs the code. Its body has the two counts, the floats and the cells.

: constants, ( w*uw uw ur "name" -- ) ( F: r*ur -- )
   create  2dup , ,  0 ?do  f,  loop  0 ?do  ,  loop ; private

: constants@ ( addr -- w*uw ) ( F: -- r*ur )
   dup 2@  rot 2 cells +  tuck swap cells +
   tuck -do  i cell - f@  cell -loop
   tuck swap cells + -do  i cell - @  cell -loop ; private

: const-does> ( C: defstart -- defstart )
   postpone constants,  postpone does>  postpone constants@ ; immediate compile-only

\ An entry of the control-flow stack is one cell of the data stack.
1 constant cs-item-size

\ Note the depth of the stack, and check that it is the same again.
variable csp
: !csp ( -- )   depth csp ! ;
: ?csp ( -- )   depth csp @ <> if  -22 throw  then ;

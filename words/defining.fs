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

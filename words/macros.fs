\ gforth's ]] and [[, which postpone all the words between them:
\   : unless ( C: -- orig )   ]] 0= if [[ ; immediate

\ 1 for a cell, 2 for a double-cell number and 3 for a float, as LOCAL-KIND has it.
: number-kind ( c-addr u -- kind )
   (number) nip nip if  dpl @ 0< 2 +  else  3  then ; private

\ Compile a number or a local, and then the word that will compile its value.
: postpone-value ( c-addr u kind -- )
   >r evaluate r>
   case  1 of  ['] literal  endof  2 of  ['] 2literal  endof  ['] fliteral swap  endcase
   compile, ; private

: postpone-word ( c-addr u -- )
   2dup local-kind ?dup-if  postpone-value exit  then
   2dup find-name ?dup-if  nip nip postpone-name exit  then
   2dup number-kind postpone-value ; private

\ The scope marks the structure on the control-flow stack.
: ]] ( "words [[" -- )
   postpone scope
   begin  next-code  2dup s" [[" str= 0=  while
      dup 0= if  s" the input ends before the `[[` of this `]]`" -22 fail  then
      postpone-word
   repeat  2drop
   postpone endscope ; immediate compile-only

: [[ ( -- )   s" no `]]` is open here" -22 fail ; immediate compile-only

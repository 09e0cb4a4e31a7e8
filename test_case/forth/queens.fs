\ Count the ways to place n queens, keeping the attacked squares of a row as bit masks.

0 value board

: lowest-bit ( u -- bit )   dup negate and ;

: placements {: columns left right -- n :}
   columns board = if  1 exit  then
   0  columns left or right or invert board and
   begin  ?dup  while
      dup lowest-bit {: queen :}  queen xor swap
      columns queen or  left queen or 2*  right queen or 2/  recurse +  swap
   repeat ;

: queens ( n -- solutions )   1 swap lshift 1- to board  0 0 0 placements ;

: table ( -- )   9 1 do  i 2 .r  i queens 4 .r cr  loop ;

table

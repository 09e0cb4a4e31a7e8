\ Control structures that the standard lacks, each a line or two on the control-flow stack.

\ COND a IF b IF ... THENS closes any number of IFs. Entries are not zero, so 0 marks the end.
: cond  ( C: -- 0 )          0 ; immediate
: thens ( C: 0 orig* -- )    begin  ?dup  while  postpone then  repeat ; immediate

: leap? ( year -- flag )
   cond  dup 400 mod 0= if  true
   else  dup 100 mod 0= if  false
   else  dup 4 mod 0=  thens  nip ;

1900 leap? .  2000 leap? .  2024 leap? .  cr

\ CONTINUE, from inside one IF, goes back to the BEGIN under it.
: continue ( C: dest orig -- dest orig )   1 cs-pick postpone again ; immediate

: odd-numbers ( n -- )
   begin  1- dup 0> while
      dup 1 and 0= if  continue  then  dup .
   repeat drop ;

10 odd-numbers cr

\ A loop that is entered in its middle prints separators only between items.
: countdown ( n -- )   ahead  begin  ." , "  [ 1 cs-roll ] then  dup 0 .r  1- dup 0= until  drop ;

5 countdown cr

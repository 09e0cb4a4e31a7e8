\ Read lines from standard input, and draw how many words have each length.

12 constant longest
create counts  longest 1+ cells allot   counts longest 1+ cells erase

: tally ( length -- )   longest min cells counts +  1 swap +! ;

: tally-line ( "words" -- )   begin  parse-name nip ?dup  while  tally  repeat ;

: tally-input ( -- )
   begin  s" tally-line " pad swap move  pad 11 + 200 stdin read-line throw  while
      pad swap 11 + evaluate
   repeat drop ;

: bar ( n -- )   0 ?do  '#' emit  loop ;

: chart ( -- )
   longest 1+ 1 do
      i cells counts + @ ?dup-if  i 2 .r space bar cr  then
   loop ;

tally-input chart

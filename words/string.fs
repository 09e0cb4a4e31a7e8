\ The String word set. COMPARE, SEARCH and SLITERAL are in the kernel.

: blank ( c-addr u -- )   bl fill ;

: -trailing ( c-addr u -- c-addr u' )
   begin  dup  while  2dup + 1- c@ bl =  while  1-  repeat  then ;

\ Copy a character at a time, upwards or downwards, so that an overlap repeats a pattern.
: cmove ( from to u -- )
   >r 2dup swap - r@ u>= if  r> move exit  then
   r> bounds ?do  count i c!  loop  drop ;

: cmove> ( from to u -- )
   begin  dup  while  1- >r  over r@ + c@  over r@ + c!  r>  repeat  drop 2drop ;

: unescape ( c-addr1 u1 c-addr2 -- c-addr2 u2 )
   dup 2swap bounds ?do
      i c@ '%' = if  '%' over c! char+  then  i c@ over c! char+
   loop  over - ;

\ Substitutions are a list on the heap. A node is a link, then a name and a text.

variable substitutions private

: node-name ( node -- addr )   cell+ ; private
: node-text ( node -- addr )   3 cells + ; private

: upper ( char -- char' )   dup 'a' - 26 u< 32 and - ; private

: same-name? {: a u b v -- flag :}
   u v <> if  false exit  then
   u 0 ?do  a i + c@ upper  b i + c@ upper <> if  false unloop exit  then  loop  true ; private

: substitution ( c-addr u -- node | 0 )
   substitutions  begin  @ dup  while  >r 2dup r@ node-name 2@ same-name? r> swap  until  then
   nip nip ; private

: save-string ( c-addr u -- c-addr' u )   dup allocate throw  swap 2dup 2>r move 2r> ; private

: new-substitution ( c-addr u -- node )
   5 cells allocate throw >r  save-string r@ node-name 2!  0 0 r@ node-text 2!
   substitutions @ r@ !  r@ substitutions !  r> ; private

: replaces ( text u1 name u2 -- )
   2dup substitution ?dup-if  nip nip  else  new-substitution  then
   node-text >r  save-string  r@ 2@ drop free throw  r> 2! ;

\ The length of the `%name%` that a string starts with, or 0.
: marked ( c-addr u -- u' )
   over c@ '%' <> if  2drop 0 exit  then
   tuck 1 /string s" %" search if  nip - 1+  else  2drop drop 0  then ; private

\ What a string starts with: the text for it, its own length, and 1 if it was substituted.
: next-piece ( c-addr u -- c-addr' u' used n )
   2dup marked nip {: text used :}
   used 0= if  text 1 1 0 exit  then
   used 2 = if  text 1 2 0 exit  then
   text char+ used 2 - substitution
   ?dup-if  node-text 2@ used 1  else  text used used 0  then ; private

: substitute {: source left target room | length made -- target length n :}
   source target room + <  target source left + <  and if  target 0 -78 exit  then
   begin  left  while
      source left next-piece  made + to made
      source left rot /string to left to source
      dup length + room u> if  2drop target 0 -78 exit  then
      tuck target length + swap move  length + to length
   repeat  target length made ;

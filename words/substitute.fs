\ The String word set's substitutions.

: unescape ( c-addr1 u1 c-addr2 -- c-addr2 u2 )
   dup 2swap bounds ?do
      i c@ '%' = if  '%' over c! char+  then  i c@ over c! char+
   loop  over - ;

\ Substitutions are a list on the heap. A node is a link, then a name and a text.

variable substitutions private

: node-name ( node -- addr )   cell+ ; private
: node-text ( node -- addr )   3 cells + ; private

: substitution ( c-addr u -- node | 0 )
   substitutions  begin  @ dup  while  >r 2dup r@ node-name 2@ same-name? r> swap  until  then
   nip nip ; private

: new-substitution ( c-addr u -- node )
   5 cells allocate throw >r  save-mem r@ node-name 2!  0 0 r@ node-text 2!
   substitutions @ r@ !  r@ substitutions !  r> ; private

: replaces ( text u1 name u2 -- )
   2dup substitution ?dup-if  nip nip  else  new-substitution  then
   node-text >r  save-mem  r@ 2@ drop free throw  r> 2! ;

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

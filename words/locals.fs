\ The Locals word set. A local is visible wherever every path has passed its definition.

: str= ( c-addr1 u1 c-addr2 u2 -- flag )   compare 0= ;

\ gforth gives a local a type with a word such as F: or W^, which must not become a name.
: typing? ( c-addr u -- flag )
   2 = if  char+ c@ dup ':' = swap '^' = or  else  0 and  then ; private

\ The next word, from a later line if need be. It is copied, as the line will be replaced.
: next-word ( "word" -- c-addr u )
   begin  parse-name dup 0=  while  2drop  refill 0= if  -16 throw  then  repeat  transient ;
   private

: comment? ( c-addr u -- flag )   1 = if  c@ dup '(' = swap '\' = or  else  0 and  then ; private

: local-name ( "name" -- c-addr u )
   begin  next-word 2dup comment?  while
      drop c@ '(' = if  postpone (  else  postpone \  then
   repeat
   2dup typing? if  s" a local is one cell, and takes no type" -21 (message)  -21 throw  then ;
   private

: locals-end? ( c-addr u -- flag )   2dup s" :}" str= >r  s" }" str= r> or ; private

\ Parse names up to a bar, two dashes or the end, which is left on top.
: local-names ( "names" -- c-addr1 u1 ... c-addrn un n c-addr u )
   0 begin
      local-name  2dup locals-end? >r  2dup s" |" str= >r  2dup s" --" str=  r> or r> or 0=
   while  rot 1+  repeat ; private

\ The last name takes the top of the stack.
: define-locals ( c-addr1 u1 ... c-addrn un n -- )   0 ?do  (local)  loop ; private
: define-zeros  ( c-addr1 u1 ... c-addrn un n -- )
   0 ?do  0 postpone literal (local)  loop ; private

: skip-outputs ( c-addr u "names" -- )
   begin  locals-end? 0=  while  next-word  repeat ; private

: {: ( "inputs | others -- outputs :}" -- )
   local-names 2>r define-locals 2r>
   2dup s" |" str= if  2drop  local-names 2>r define-zeros 2r>  then
   skip-outputs ; immediate compile-only

synonym { {:

: locals| ( "names |" -- )
   begin  local-name 2dup s" |" str= 0=  while  (local)  repeat  2drop ; immediate compile-only

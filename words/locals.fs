\ The Locals word set. A local is visible wherever every path has passed its definition.

: bad-local ( c-addr u -- )   -32 fail ; private

\ The name is copied, as its line may be replaced.
: local-name ( "name" -- c-addr u )
   next-code  dup 0= if  s" the input ends inside a declaration of locals" bad-local  then
   transient ; private

: locals-end? ( c-addr u -- flag )   2dup s" :}" str= >r  '}' is-char? r> or ; private

: names-end? ( c-addr u -- flag )
   2dup locals-end? >r  2dup '|' is-char? >r  s" --" str=  r> or r> or ; private

\ As in gforth, W: C: D: or F: before a name makes it a cell, a character, a double-cell number
\ or a float. A type is its capital letter here.
: type-word ( c-addr u -- type | 0 )
   2 <> if  drop 0 exit  then
   count toupper  s" WCDF" 2 pick scan nip 0= if  2drop 0 exit  then
   swap c@  dup '^' = if  s" a local has no address; use a variable" bad-local  then
   ':' = and ; private

: typed-name ( "name" -- c-addr u type )
   local-name  2dup type-word ?dup-0=-if  'W' exit  then
   >r 2drop local-name  2dup names-end? if  s" a name must follow the type" bad-local  then
   r> ; private

\ Parse names up to a bar, two dashes or the end, which is left on top.
: local-names ( "names" -- c-addr1 u1 type1 ... c-addrn un typen n c-addr u )
   0 >r  begin  typed-name  2 pick 2 pick names-end? 0=  while  r> 1+ >r  repeat
   drop r> -rot ; private

: define-local ( c-addr u type -- )
   case
      'D' of  (double-local)  endof
      'F' of  (float-local)  endof
      'C' of  255 postpone literal  postpone and  (local)  endof
      drop (local) 0
   endcase ; private

: zero, ( type -- )
   dup 'F' = if  0e postpone fliteral  else  0 postpone literal  then
   'D' = if  0 postpone literal  then ; private

\ The last name takes the top of the stack.
: define-locals ( names n -- )   0 ?do  define-local  loop ; private
: define-zeros  ( names n -- )   0 ?do  dup zero, define-local  loop ; private

: skip-outputs ( c-addr u "names" -- )
   begin  locals-end? 0=  while  local-name  repeat ; private

: {: ( "inputs | others -- outputs :}" -- )
   local-names 2>r define-locals 2r>
   2dup '|' is-char? if  2drop  local-names 2>r define-zeros 2r>  then
   skip-outputs ; immediate compile-only

synonym { {:

: locals| ( "names |" -- )
   begin  local-name 2dup '|' is-char? 0=  while  (local)  repeat  2drop ; immediate compile-only

\ Conditional compilation, and gforth's loops for the interpreter.

: [defined]   ( "name" -- flag )   parse-name find-name 0<> ; immediate
: [undefined] ( "name" -- flag )   postpone [defined] 0= ; immediate

\ Skip text up to the word that closes a structure. The xt ( level c-addr u -- level' ) says
\ how a name in brackets changes the number of structures that are open.
: skip-structure ( xt "text" -- )
   >r 1 begin
      parse-name dup if
         over c@ '[' = if  r@ execute  else  2drop  then
      else
         2drop refill 0= if  s" the input ends inside a structure such as [IF]" -22 fail  then
      then
   ?dup 0= until  rdrop ; private

\ Whether a name is among others, each of which has a space on both sides. Case does not count.
: one-of? ( c-addr u names u2 -- flag )
   begin  1 /string dup  while
      2dup bl scan  2swap 2 pick -  5 pick 5 pick same-name? if  2drop 2drop true exit  then
   repeat  2drop 2drop false ; private

: if-level ( level c-addr u -- level' )
   2dup s"  [if] [ifdef] [ifundef] " one-of? if  2drop 1+ exit  then
   2dup s"  [then] [endif] " one-of? if  2drop 1- exit  then
   s" [else]" same-name?  over 1 = and + ; private

: [else]    ( "text" -- )        ['] if-level skip-structure ; immediate
: [if]      ( flag "text" -- )   0= if  postpone [else]  then ; immediate
: [then]    ( -- ) ; immediate
: [endif]   ( -- ) ; immediate
: [ifdef]   ( "name" -- )        postpone [defined] postpone [if] ; immediate
: [ifundef] ( "name" -- )        postpone [undefined] postpone [if] ; immediate

\ An interpreted loop reads its text again. Each open one has a record: its index and limit,
\ and its place in the input.

6 cells constant /record private
32 /record * buffer: records private
variable open-loops private

: innermost ( -- record )
   open-loops @ 0= if  s" no interpreted loop is open" -22 fail  then
   open-loops @ 1- /record * records + ; private

: open-loop ( limit index -- )
   open-loops @ 32 = if  s" interpreted loops nest more than 32 deep" -22 fail  then
   1 open-loops +!  innermost 2!
   save-input drop  innermost 2 cells + 2!  innermost 4 cells + 2! ; private

: close-loop ( -- )   innermost drop  -1 open-loops +! ; private

: go-round ( -- )
   innermost 4 cells + 2@  innermost 2 cells + 2@  4 restore-input
   if  close-loop  s" at the prompt, an interpreted loop must fit on one line" -22 fail  then ;
   private

: loop-level ( level c-addr u -- level' )
   2dup s"  [do] [?do] [for] [begin] " one-of? if  2drop 1+ exit  then
   s"  [loop] [+loop] [next] [until] [again] [repeat] " one-of? + ; private

: skip-loop ( "text" -- )   ['] loop-level skip-structure ; private

: [begin]  ( -- )        0 0 open-loop ; immediate
: [again]  ( -- )        go-round ; immediate
: [repeat] ( -- )        go-round ; immediate
: [until]  ( flag -- )   if  close-loop  else  go-round  then ; immediate
: [while]  ( flag -- )   0= if  close-loop skip-loop  then ; immediate

: [do]  ( limit index -- )   open-loop ; immediate
: [?do] ( limit index -- )   2dup = if  2drop skip-loop  else  open-loop  then ; immediate
: [for] ( n -- )             0 swap open-loop ; immediate

: [+loop] ( n -- )   innermost 2@ 2>r  +step  r> innermost !  rdrop  postpone [until] ; immediate
: [loop]  ( -- )     1 postpone [+loop] ; immediate
: [next]  ( -- )     -1 postpone [+loop] ; immediate

:noname ( -- n )   innermost @ ;
:noname ( -- )     innermost @ postpone literal ;
interpret/compile: [i]

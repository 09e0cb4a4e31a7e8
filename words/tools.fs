\ The Programming-Tools word set. Its control-flow words are in the kernel.

: ?   ( addr -- )     @ . ;
: .s  ( -- )          ." <" depth 0 .r ." > "  depth 0 ?do  depth i - 1- pick .  loop ;
: see ( "name" -- )   ' xt-see ;

: .digits    ( u n -- )        <# 0 ?do  0 # drop  loop  0 #> type space ; private
: .printable ( char -- )       dup bl 127 within 0= if  drop '.'  then  emit ; private

: dump-line ( addr u -- )
   over 8 .digits  2dup bounds do  i c@ 2 .digits  loop
   16 over - 3 * spaces  bounds do  i c@ .printable  loop  cr ; private

: dump-lines ( addr u -- )   bounds +do  i  i' i - 16 min  dump-line  16 +loop ; private
: dump       ( addr u -- )   base @ >r hex  ['] dump-lines catch  r> base !  throw ;

\ Names. A name token is the word's execution token.

: name>interpret ( nt -- xt | 0 )   dup compile-only? 0= and ;
: name>compile   ( nt -- x xt )     dup immediate? if  ['] execute  else  ['] compile,  then ;

: traverse-wordlist {: xt list | name -- j*x :}
   begin  name list older-name dup to name  while  name xt execute 0=  until  then ;

: .name ( nt -- true )   name>string type space true ; private
: words ( -- )           some-order over >r drop-order  ['] .name r> traverse-wordlist ;

: n>r ( i*x n -- ) ( R: -- i*x n )
   dup  begin  dup  while  rot >r 1-  repeat  drop >r ; compile-only

: nr> ( -- i*x n ) ( R: i*x n -- )
   r> dup  begin  dup  while  r> -rot 1-  repeat  drop ; compile-only

\ Conditional compilation

: [defined]   ( "name" -- flag )   parse-name find-name 0<> ; immediate
: [undefined] ( "name" -- flag )   postpone [defined] 0= ; immediate

\ How a name changes the number of [IF]s being skipped.
: nesting {: level name u -- level' :}
   name u s" [if]" same-name? if  level 1+ exit  then
   name u s" [else]" same-name?  level 1 = and
   name u s" [then]" same-name? or  name u s" [endif]" same-name? or  level + ; private

: [else] ( "text" -- )
   1 begin
      parse-name dup if  nesting  else
         2drop refill 0= abort" the input ends before [THEN]"
      then
   ?dup 0= until ; immediate

: [if]    ( flag "text" -- )   0= if  postpone [else]  then ; immediate
: [then]  ( -- ) ; immediate
: [endif] ( -- ) ; immediate

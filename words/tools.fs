\ The Programming-Tools word set. Its control-flow words are in the kernel, and see
\ conditional.fs and names.fs.

\ gforth shows only this many cells. Here .S shows all, unless a program sets it.
variable maxdepth-.s  stack-cells maxdepth-.s !

: ?   ( addr -- )     @ . ;
: .s  ( -- )
   ." <" depth 0 .r ." > "  0 depth 1- maxdepth-.s @ min -do  i 1- pick .  1 -loop ;

\ Show a word's source, or its threaded code.
: see      ( "name" -- )   ' xt-see ;
: see-code ( "name" -- )   ' xt-see-code ;

synonym simple-see see-code

: .digits    ( u n -- )        <# 0 ?do  0 # drop  loop  0 #> type space ; private
: .printable ( char -- )       dup bl 127 within 0= if  drop '.'  then  emit ; private

: dump-line ( addr u -- )
   over 8 .digits  2dup bounds do  i c@ 2 .digits  loop
   16 over - 3 * spaces  bounds do  i c@ .printable  loop  cr ; private

: dump-lines ( addr u -- )   bounds +do  i  i' i - 16 min  dump-line  16 +loop ; private
: dump       ( addr u -- )   base @ >r hex  ['] dump-lines catch  r> base !  throw ;

: n>r ( i*x n -- ) ( R: -- i*x n )
   dup  begin  dup  while  rot >r 1-  repeat  drop >r ; compile-only

: nr> ( -- i*x n ) ( R: i*x n -- )
   r> dup  begin  dup  while  r> -rot 1-  repeat  drop ; compile-only

: .name ( nt -- )   name>string type space ;

synonym id. .name
synonym .id .name

: wordlist-words ( wid -- )   [: .name true ;] swap traverse-wordlist ;
: words          ( -- )       some-order over >r drop-order  r> wordlist-words ;

synonym vlist words

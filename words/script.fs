\ gforth's words for scripts. As in C, ARGV holds the address of a row of ARGC addresses, each
\ of a string that ends with a zero byte. The first is the script's own name.

variable argc    variable argv

: copy-arguments ( -- )
   #arguments argc !  #arguments 1+ cells allocate throw argv !
   #arguments 0 do  i argument drop  argv @ i cells + !  loop
   argv @ #arguments cells + off ; private

copy-arguments

: arg ( n -- c-addr u | 0 0 )
   dup argc @ u< if  cells argv @ + @ cstring>sstring  else  drop 0 0  then ;

: shift-args ( -- )
   argc @ 1 > if  argv @ @  cell argv +!  argv @ !  -1 argc +!  then ;

: next-arg ( -- c-addr u | 0 0 )   1 arg shift-args ;
: getenv   ( c-addr u -- c-addr' u' | 0 0 )   (getenv) ;

\ How the last command ended, as C's `system` says it: the exit status times 256.
0 value $?

: system ( c-addr u -- )     (system) to $? ;
: sh     ( "command" -- )    0 parse system ;

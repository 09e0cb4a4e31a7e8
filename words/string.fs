\ The String word set, and gforth's words for strings. COMPARE and SLITERAL are in the kernel.

: blank ( c-addr u -- )   bl fill ;

: -trailing ( c-addr u -- c-addr u' )
   begin  dup  while  2dup + 1- c@ bl =  while  1-  repeat  then ;

\ Copy a character at a time, upwards or downwards, so that an overlap repeats a pattern.
: cmove ( from to u -- )
   >r 2dup swap - r@ u>= if  r> move exit  then
   r> bounds ?do  count i c!  loop  drop ;

: cmove> ( from to u -- )
   >r 2dup - r@ u>= if  r> move exit  then  r>
   begin  dup  while  1- >r  over r@ + c@  over r@ + c!  r>  repeat  drop 2drop ;

: search ( c-addr1 u1 c-addr2 u2 -- c-addr3 u3 flag )
   2over 2swap (search)  dup 0< if  drop false  else  /string true  then ;

\ Drop the characters before the first of this one, or those in front that are this one.
: scan ( c-addr u char -- c-addr' u' )
   >r  begin  dup  while  over c@ r@ <>  while  1 /string  repeat  then  rdrop ;

: skip ( c-addr u char -- c-addr' u' )
   >r  begin  dup  while  over c@ r@ =  while  1 /string  repeat  then  rdrop ;

\ Drop the characters after the last of this one.
: scan-back ( c-addr u char -- c-addr u' )
   >r  begin  dup  while  2dup + 1- c@ r@ <>  while  1-  repeat  then  rdrop ;

: str=           ( c-addr1 u1 c-addr2 u2 -- flag )   compare 0= ;
: str<           ( c-addr1 u1 c-addr2 u2 -- flag )   compare 0< ;
: string-prefix? ( c-addr1 u1 c-addr2 u2 -- flag )   tuck 2>r min 2r> str= ;

: sgn ( n -- -1 | 0 | 1 )   dup 0< swap 0> - ;

\ Compare as if all letters were capitals.
: capscompare ( c-addr1 u1 c-addr2 u2 -- n )
   rot 2dup swap - >r  min 0 ?do
      over i + c@ toupper  over i + c@ toupper -  ?dup-if  nip nip sgn  unloop rdrop exit  then
   loop  2drop r> sgn ;

: same-name? ( c-addr1 u1 c-addr2 u2 -- flag )
   2 pick over = if  capscompare 0=  else  2drop 2drop false  then ; private

: cstring>sstring ( c-addr -- c-addr u )   dup  begin  dup c@  while  char+  repeat  over - ;

: +place ( c-addr u to -- )
   2dup c@ + 255 u> if  -18 throw  then  2dup 2>r  count + swap move  2r> tuck c@ + swap c! ;

\ Strings in data space. All but the first are counted.
: mem,    ( c-addr u -- )   here over allot swap move ;
: save-mem-dict ( c-addr u -- c-addr' u )   here over 2swap mem, ;
: string, ( c-addr u -- )   here over 1+ allot place ;
: s,      ( c-addr u -- )   string, align ;
: ,"      ( "text" -- )     '"' parse s, ;

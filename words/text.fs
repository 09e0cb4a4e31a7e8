\ The Core words for text: parsing, strings, and printing numbers.

: /string ( c-addr u n -- c-addr' u' )   tuck - >r + r> ;
: count   ( c-addr -- c-addr' u )        dup char+ swap c@ ;

65536 buffer: pad

\ Parsing

\ Read a character of UTF-8. Its first byte has a 1 bit in front for each byte in it.
: xc@+ ( xc-addr -- xc-addr' xchar )
   count  dup $80 u< ?exit
   dup $c2 $f8 within 0= if  -77 throw  then
   $7f and  $40 >r
   begin  dup r@ and  while
      r@ xor 6 lshift  r> 5 lshift >r
      >r count  dup $c0 and $80 <> if  -77 throw  then  $3f and r> or
   repeat  rdrop ;

: char ( "name" -- xchar )
   parse-name  dup 0= if  -16 throw  then  over swap expect-utf8  xc@+ nip ;

: [char] ( "name" -- )   char postpone literal ; immediate compile-only
: #!     ( "line" -- )   postpone \ ; immediate

: parse-area ( -- c-addr u )   source  >in @ over min /string ; private

: skip-delimiters ( char -- )
   >r  begin  parse-area if  c@ r@ =  else  0 and  then  while  1 >in +!  repeat  rdrop ; private

\ Store a counted string.
: place ( c-addr u to -- )
   over 255 u> if  -18 throw  then  2dup 2>r  char+ swap move  2r> c! ;

256 buffer: word-buffer private

: word ( char "text" -- c-addr )
   dup bl = if  drop parse-name  else  dup skip-delimiters parse  then
   word-buffer place  word-buffer ;

\ While compiling, a word with compilation semantics of its own counts as immediate.
: found ( nt -- xt 1 | xt -1 )
   dup name>compiler  over immediate? state @ 0<> or and
   ?dup-if  nip 1  else  name>xt -1  then ; private

: find ( c-addr -- c-addr 0 | xt 1 | xt -1 )   dup count find-name dup if  nip found  then ;

\ Output

' (emit) is emit    ' (type) is type    ' (key) is key

: cr     ( -- )     10 emit ;
: space  ( -- )     bl emit ;
: spaces ( n -- )   0 +do  space  loop ;

: .( ( "text" -- )   [char] ) parse type ; immediate

:noname ( "text" -- )   '"' parse type ;
:noname ( "text" -- )   postpone s"  postpone type ;
interpret/compile: ."

: c" ( "text" -- )
   here postpone literal
   [char] " parse  here over 1+ allot place  align ; immediate compile-only

\ Numbers out. A picture is built from its end.

: decimal ( -- )   10 base ! ;
: hex     ( -- )   16 base ! ;

1024 buffer: picture private   variable picture-start private   variable picture-end private

: <# ( -- )   picture 1024 +  dup picture-start !  picture-end ! ;   <#
: #> ( ud -- c-addr u )   2drop  picture-start @ picture-end @ over - ;

: hold ( char -- )
   picture-start @ picture = if  <# -17 throw  then  -1 picture-start +!  picture-start @ c! ;

: holds ( c-addr u -- )   begin  dup  while  1- 2dup + c@ hold  repeat  2drop ;
: sign  ( n -- )          0< if  '-' hold  then ;

: ud/mod ( ud u -- rem ud' )
   2 pick over or 0<  2 pick or 0= if  nip /mod 0 exit  then
   >r 0 r@ um/mod r> swap >r um/mod r> ;

: last-digit ( ud -- ud' char )   base @ ud/mod rot  dup 9 > 7 and +  '0' + ; private

: #  ( ud -- ud' )   last-digit hold ;
: #s ( ud -- 0 0 )   begin  #  2dup or 0=  until ;

\ Printing a number leaves the picture alone, as in gforth. It has room for a sign and 128 bits.
136 buffer: numeral private

: prefix ( c-addr u char -- c-addr' u' )
   >r  over numeral = if  -17 throw  then  -1 /string  over r> swap c! ; private

: >numeral ( ud -- c-addr u )
   numeral 136 + 0  begin  2swap last-digit >r 2swap r> prefix  2over or 0=  until  2nip ; private

: signed     ( c-addr u n -- c-addr' u' )   0< if  '-' prefix  then ; private
: type-right ( c-addr u width -- )          over - spaces type ; private

: u.r ( u width -- )   >r  0 >numeral  r> type-right ;
: .r  ( n width -- )   >r  dup abs 0 >numeral rot signed  r> type-right ;
: u.  ( u -- )         0 u.r space ;
: .   ( n -- )         0 .r space ;

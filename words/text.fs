\ The Core words for text: parsing, strings, and numbers in and out.

: /string ( c-addr u n -- c-addr' u' )   tuck - >r + r> ;
: count   ( c-addr -- c-addr' u )        dup char+ swap c@ ;

65536 buffer: pad

\ Parsing

: char   ( "name" -- char )   parse-name 0= if  -16 throw  then  c@ ;
: [char] ( "name" -- )        char postpone literal ; immediate compile-only
: #!     ( "line" -- )        postpone \ ; immediate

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

: found ( nt -- xt 1 | xt -1 )   dup immediate? if  1  else  -1  then ; private
: find  ( c-addr -- c-addr 0 | xt 1 | xt -1 )   dup count find-name dup if  nip found  then ;

\ Output

: cr     ( -- )     10 emit ;
: space  ( -- )     bl emit ;
: spaces ( n -- )   0 +do  space  loop ;

: .( ( "text" -- )   [char] ) parse type ; immediate
: ." ( "text" -- )   postpone s"  state @ if  postpone type  else  type  then ; immediate

: c" ( "text" -- )
   here postpone literal
   [char] " parse  here over 1+ allot place  align ; immediate compile-only

\ Numbers out. The picture is built from its end.

: decimal ( -- )   10 base ! ;
: hex     ( -- )   16 base ! ;

1024 buffer: picture private   here constant picture-end private   variable picture-start private

: <# ( -- )   picture-end picture-start ! ;   <#
: #> ( ud -- c-addr u )   2drop  picture-start @ picture-end over - ;

: hold ( char -- )
   picture-start @ picture = if  -17 throw  then  -1 picture-start +!  picture-start @ c! ;

: holds ( c-addr u -- )   begin  dup  while  1- 2dup + c@ hold  repeat  2drop ;
: sign  ( n -- )          0< if  [char] - hold  then ;

: ud/mod ( ud u -- rem ud' )
   2 pick over or 0<  2 pick or 0= if  nip /mod 0 exit  then
   >r 0 r@ um/mod r> swap >r um/mod r> ;

: #  ( ud -- ud' )   base @ ud/mod rot  dup 9 > 7 and +  [char] 0 + hold ;
: #s ( ud -- 0 0 )   begin  #  2dup or 0=  until ;

: type-right ( c-addr u width -- )   over - spaces type ; private

: u.r ( u width -- )   >r  0 <# #s #>  r> type-right ;
: .r  ( n width -- )   >r  dup abs 0 <# #s rot sign #>  r> type-right ;
: u.  ( u -- )         0 u.r space ;
: .   ( n -- )         0 .r space ;

\ Numbers in

\ A character's worth as a digit, which is too large for any base if it is not one.
: digit ( char -- u )
   dup [char] 0 - dup 10 u< if  nip exit  then  drop
   32 or [char] a -  dup 26 u< if  10 +  else  true or  then ; private

: d+ ( d1 d2 -- d )   rot + >r  tuck +  tuck u>  r> swap - ;
: ud* ( ud u -- ud' )   tuck * >r um* r> + ; private

: >number ( ud c-addr u -- ud' c-addr' u' )
   begin  dup  while
      over c@ digit  dup base @ u<  while
      -rot 2>r >r  base @ ud*  r> 0 d+  2r> 1 /string
   repeat  drop  then ;

\ Strings with escapes. The text is gathered at HERE, then copied to where it will stay.

: next-char ( "c" -- char )   parse-area if  c@  1 >in +!  else  drop [char] "  then ; private

: escape, ( char -- )
   case
      'a' of  7 endof   'b' of  8 endof   'e' of 27 endof   'f' of 12 endof
      'l' of 10 endof   'n' of 10 endof   'q' of 34 endof   'r' of 13 endof
      't' of  9 endof   'v' of 11 endof   'z' of  0 endof   'm' of 13 c, 10 endof
      'x' of  next-char digit 16 *  next-char digit +  endof
      dup
   endcase  c, ; private

: s\" ( "text" -- c-addr u )
   here  begin  next-char dup '"' <>  while
      dup '\' = if  drop next-char escape,  else  c,  then
   repeat  drop
   here over -  dup negate allot
   state @ if  postpone sliteral  else  transient  then ; immediate

\ Questions about the system

wordlist constant environment private

: environment? ( c-addr u -- false | i*x true )
   environment find-name-in dup if  execute true  then ;

environment set-current
255 constant /counted-string    1024 constant /hold    65536 constant /pad
8 constant address-unit-bits    true constant floored    255 constant max-char
-1 1 rshift constant max-n      -1 constant max-u
stack-cells constant return-stack-cells    stack-cells constant stack-cells
16 constant wordlists           1024 constant #locals
: max-d  ( -- d )    -1 -1 1 rshift ;
: max-ud ( -- ud )   -1 -1 ;
forth-wordlist set-current

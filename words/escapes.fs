\ Strings with escapes. The text is gathered at HERE, then copied to where it will stay.

: peek-char ( -- char )       parse-area if  c@  else  drop '"'  then ; private
: next-char ( "c" -- char )   peek-char  parse-area nip if  1 >in +!  then ; private

\ Add at most `count` further digits to a number.
: more-digits ( u base count "digits" -- u' )
   0 ?do  peek-char digit over u>= ?leave  tuck * next-char digit + swap  loop  drop ; private

: hexadecimal ( count "digits" -- u )
   peek-char digit 16 u>= if  s" this escape needs hexadecimal digits" -32 fail  then
   0 16 rot more-digits ; private

: escape, ( char -- )
   dup digit 8 u< if  digit 8 2 more-digits c, exit  then
   case
      'a' of  7 endof   'b' of  8 endof   'e' of 27 endof   'f' of 12 endof
      'l' of 10 endof   'n' of 10 endof   'q' of 34 endof   'r' of 13 endof
      't' of  9 endof   'v' of 11 endof   'z' of  0 endof   'm' of 13 c, 10 endof
      'x' of  2 hexadecimal  endof
      dup
   endcase  c, ; private

: parse-escaped ( "text" -- c-addr u )
   parse-area drop  here
   begin  next-char dup '"' <>  while
      dup '\' = if  drop next-char escape,  else  c,  then
   repeat  drop
   here over -  dup negate allot
   rot parse-area drop over - expect-utf8 ; private

:noname ( "text" -- c-addr u )   parse-escaped keep-parsed ;
:noname ( "text" -- )            parse-escaped postpone sliteral ;
interpret/compile: s\"

:noname ( "text" -- )   parse-escaped type ;
:noname ( "text" -- )   postpone s\"  postpone type ;
interpret/compile: .\"

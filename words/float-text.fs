\ Printing floats. REPRESENT, >FLOAT and F>STR-RDP are in the kernel.

15 value precision

: set-precision ( u -- )   1 max 255 min  to precision ;

256 buffer: float-digits private

\ The digits of the float that was last printed.
: scratch ( -- c-addr u )   float-digits precision ;

\ Print a float's sign, and leave its digits in SCRATCH. The point goes n digits in.
: f$ ( F: r -- ) ( -- n )   scratch represent drop  if  '-' emit  then ;

\ Print an infinity or a NaN, and say whether it was one.
: .special ( F: r -- r ) ( -- flag )
   fdup fdup f- f0= if  false exit  then
   fdup float-digits 4 represent drop 2drop  float-digits 4 -trailing type space  true ; private

: zeros ( n -- )   0 +do  '0' emit  loop ; private

: -zeros ( c-addr u -- c-addr u' )
   begin  dup  while  2dup + 1- c@ '0' =  while  1-  repeat  then ; private

\ Print the first n digits and the point, and give the digits that are left.
: .whole ( n -- c-addr u )
   dup precision min  float-digits over type  tuck - zeros  '.' emit  scratch rot /string ; private

: .exponent ( n -- )   'E' emit dec. ; private

: f. ( F: r -- )
   .special if  fdrop exit  then
   f$ dup 0> if  .whole  else  ." 0." negate zeros scratch  then  -zeros type space ;

: fs. ( F: r -- )   .special if  fdrop exit  then  f$ 1-  1 .whole type .exponent ;

: fe. ( F: r -- )
   .special if  fdrop exit  then  f$ 1-  3 /mod  swap 1+ .whole type  3 * .exponent ;

\ Print in exactly `width` characters, with an exponent if too few significant digits would show.
: f.rdp ( width decimals significant -- ) ( F: r -- )   f>str-rdp type ;

: f>buf-rdp ( c-addr width decimals significant -- ) ( F: r -- )   f>str-rdp rot swap move ;

: f.s ( -- )
   ." <" fdepth 0 .r ." > "  fdepth 0 ?do  fdepth i - 1- fpick 16 5 11 f.rdp space  loop ;

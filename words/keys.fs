\ The Facility word set's keyboard events. An event is a character, or one of these keys with
\ the masks of the modifiers that were held. The numbers are gforth's.

$80000000 constant k-left     $80000001 constant k-right    $80000002 constant k-up
$80000003 constant k-down     $80000004 constant k-home     $80000005 constant k-end
$80000006 constant k-prior    $80000007 constant k-next     $80000008 constant k-insert
$80000009 constant k-delete   $8000000a constant k-f1       $8000000b constant k-f2
$8000000c constant k-f3       $8000000d constant k-f4       $8000000e constant k-f5
$8000000f constant k-f6       $80000010 constant k-f7       $80000011 constant k-f8
$80000012 constant k-f9       $80000013 constant k-f10      $80000014 constant k-f11
$80000015 constant k-f12      $800000ff constant k-unknown private

synonym k1 k-f1    synonym k2 k-f2    synonym k3 k-f3      synonym k4 k-f4      synonym k5 k-f5
synonym k6 k-f6    synonym k7 k-f7    synonym k8 k-f8      synonym k9 k-f9      synonym k10 k-f10
synonym k11 k-f11  synonym k12 k-f12

$40000000 constant k-shift-mask    $20000000 constant k-ctrl-mask    $10000000 constant k-alt-mask

\ A terminal sends such a key as ESC [ number ; modifiers letter, where both numbers may lack.

: key-number ( -- u char )
   0  begin  key dup '0' - 10 u<  while  '0' - swap 10 * +  repeat ; private

: numbered-key ( u -- key )
   case
      1 of  k-home  endof    2 of  k-insert  endof   3 of  k-delete  endof   4 of  k-end  endof
      5 of  k-prior  endof   6 of  k-next  endof     7 of  k-home  endof     8 of  k-end  endof
      dup 11 16 within ?of  11 - k-f1 +  endof
      dup 17 22 within ?of  17 - k-f6 +  endof
      dup 23 25 within ?of  23 - k-f11 +  endof
      k-unknown swap
   endcase ; private

: lettered-key ( char -- key )
   case
      'A' of  k-up  endof     'B' of  k-down  endof   'C' of  k-right  endof
      'D' of  k-left  endof   'H' of  k-home  endof   'F' of  k-end  endof
      dup 'P' 'T' within ?of  'P' - k-f1 +  endof
      k-unknown swap
   endcase ; private

: modifiers ( u -- mask )
   1- 0 max >r
   r@ 1 and k-shift-mask *  r@ 2 and 0<> k-alt-mask and or  r> 4 and 0<> k-ctrl-mask and or ;
   private

: escape-sequence ( -- x )
   key  dup '[' <> over 'O' <> and if  k-alt-mask or exit  then  drop
   key-number  dup ';' = if  drop key-number  else  0 swap  then
   rot over '~' = if  nip numbered-key  else  drop lettered-key  then
   swap modifiers or ; private

\ Escape itself has nothing right behind it.
: ekey  ( -- x )      xkey  dup #esc = if  key? if  drop escape-sequence  then  then ;
: ekey? ( -- flag )   key? ;

: ekey>char  ( x -- x false | char true )    dup 256 u< ;
: ekey>xchar ( x -- x false | xchar true )   dup $110000 u< ;
: ekey>fkey  ( x -- x false | key true )     dup k-left $100000000 within ;

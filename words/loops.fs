\ Counted loops, CASE, and gforth's further control words.

: yet ( C: dest -- dest dest )   0 cs-pick ; immediate compile-only
: but ( C: a b -- b a )          1 cs-roll ; immediate compile-only

: ?dup-if   ( C: -- orig )   postpone ?dup  postpone if ; immediate compile-only
: ?dup-0=-if ( C: -- orig )  postpone ?dup  postpone 0=  postpone if ; immediate compile-only

: ?exit ( C: -- )   postpone if  postpone exit  postpone then ; immediate compile-only

\ A counted loop keeps its limit on the return stack, and its index above that. Each way
\ out is an orig, parked among the breaks until the loop ends.

: unloop ( R: limit index -- )   rdrop rdrop ; compile-only

: do ( C: -- do-dest )   postpone 2>r  breaks gather  (do) ; immediate compile-only

\ Start a loop that is skipped unless the test ( limit start -- flag ) holds.
: do-if ( xt -- ) ( C: -- do-dest )
   postpone 2dup  postpone 2>r  compile,
   breaks gather  postpone if  breaks park  (do) ; private

: ?do  ( C: -- do-dest )   ['] <> do-if ; immediate compile-only
: +do  ( C: -- do-dest )   ['] >  do-if ; immediate compile-only
: -do  ( C: -- do-dest )   ['] <  do-if ; immediate compile-only
: u+do ( C: -- do-dest )   ['] u> do-if ; immediate compile-only
: u-do ( C: -- do-dest )   ['] u< do-if ; immediate compile-only

: leave  ( C: -- )   postpone ahead  breaks park ; immediate compile-only
: ?leave ( C: -- )   postpone 0=  postpone if  breaks park ; immediate compile-only

\ Each of these moves the index, and says whether the loop is over.
: step  ( -- flag )     r> 1+ >r  i i' = ; private
: -step ( u -- flag )   i i' -  over u<=  r> rot - >r ; private

\ The loop is over when the step has crossed the line between limit-1 and limit. The index
\ is then less than one step past that line.
: crossed? ( n -- flag )   dup 0< over and i' +  i swap -  swap abs u< ; private

\ No index below this has crossed. It is the limit, unless the step goes down or wraps round.
: safe-below ( n -- u )   dup 0>=  swap i' + i' u>= and  i' and ; private

: +step ( n -- flag )
   r> over + >r  dup safe-below i u> if  drop false  else  crossed?  then ; private

: end-loop ( xt -- ) ( C: do-dest -- )   compile,  (loop)  breaks land  postpone unloop ; private

: loop  ( C: do-dest -- )   ['] step  end-loop ; immediate compile-only
: +loop ( C: do-dest -- )   ['] +step end-loop ; immediate compile-only
: -loop ( C: do-dest -- )   ['] -step end-loop ; immediate compile-only

\ FOR counts from its number down to 0, both included.
: count-down ( -- flag )   r> dup 1- >r  0= ; private

: for  ( C: -- do-dest )   0 postpone literal  postpone swap  postpone do ; immediate compile-only
: next ( C: do-dest -- )   ['] count-down end-loop ; immediate compile-only

\ CASE is a loop too, as in gforth: CONTOF and NEXT-CASE go back to its start. The ways out
\ are parked among the continues, so that LEAVE passes them by.

: case ( C: -- dest )   postpone begin  continues gather ; immediate compile-only

: ?of ( C: -- orig )   postpone if ; immediate compile-only
: of  ( C: -- orig )
   postpone over  postpone =  postpone if  postpone drop ; immediate compile-only

: end-arm ( C: -- )   postpone ahead  continues park ; private

: endof  ( C: orig -- )            end-arm  postpone then ; immediate compile-only
: contof ( C: dest orig -- dest )  1 cs-pick  postpone again  postpone then ; immediate compile-only

: next-case ( C: dest -- )   postpone again  continues land ; immediate compile-only
: endcase   ( C: dest -- )   postpone drop  end-arm  postpone next-case ; immediate compile-only

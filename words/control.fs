\ The control structures that Forth and SysY share.
\
\ The kernel has six primitives, and words that move whole entries:
\   if     ( C: -- orig )   branch forward when the condition fails
\   ahead  ( C: -- orig )   branch forward
\   then   ( C: orig -- )   the forward branch comes here
\   begin  ( C: -- dest )   mark a place to come back to
\   again  ( C: dest -- )   branch back
\   until  ( C: dest -- )   branch back when the condition fails
\   cs-pick  cs-roll  cs-drop

\ End the first arm by branching past the second, which starts here.
: else ( C: orig1 -- orig2 )   postpone ahead  1 cs-roll  postpone then ; immediate compile-only

\ Leave the loop when the condition fails. The loop's dest stays on top for REPEAT.
: while ( C: dest -- orig dest )   postpone if  1 cs-roll ; immediate compile-only

\ Go round again. What follows is where WHILE leaves to.
: repeat ( C: orig dest -- )   postpone again  postpone then ; immediate compile-only

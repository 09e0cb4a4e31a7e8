\ SysY's statements.
\
\ The compiler looks up a statement's first token in the word list STATEMENTS, and runs
\ the word that it finds. The word reads the rest with parsing words, and lays out its
\ branches with the IF, AHEAD, THEN, BEGIN and AGAIN that any Forth program uses.
\
\ The parsing words compile what they read:
\   condition    ( -- )   an expression, for the next IF or UNTIL to test
\   statement    ( -- )   one statement, which may run these words again
\   block-items  ( -- )   declarations and statements, up to the closing brace
\   loop-setup   ( -- )   a declaration, or clauses and a semicolon
\   clauses      ( -- )   assignments with commas between, or none
\   result       ( -- )   an expression or none, and the return from the function
\ LABEL only names a block, for those who read the IR.


\ Tokens

\ Read a token that must come next.
: expect ( "token" -- )   token postpone literal  postpone (expect) ; immediate

\ Read a token if it comes next. The flag says whether it did.
: accept ( "token" -- ) ( run-time: -- flag )   token postpone literal  postpone (accept) ; immediate

: test ( -- )   expect (  condition  expect ) ;


\ Scopes

: open-scope  ( C: -- scopestart )   postpone scope  enter-scope ;
: close-scope ( C: scopestart -- )   leave-scope  postpone endscope ;


\ Leaving a loop
\
\ BREAK may stand under any number of open IFs, so its orig cannot wait on the stack.
\ It is parked in a lot. A loop GATHERs the lot's origs, and LANDs them where they belong.

: jump-out ( lot -- )
   dup gathering? if  postpone ahead  swap park  else  drop outside-loop  then ;

\ Compile a loop's body, in which CONTINUE goes back to the dest.
: body ( C: dest -- dest )   continues gather-at  statement  continues land ;


\ Short circuits
\
\ A condition keeps two lists of origs: those that leave it when it is true, and those
\ that leave it when it is false. The IF that tests it at last resolves the first list,
\ and pushes one orig for all of the second.

\ Go on to the right operand only if the left one is true; else the whole is false.
: && ( -- )   postpone if  label and.rhs  operand  when-false ;

\ Go on only if the left one is false; else the whole is true.
: || ( -- )   opposite postpone if  label or.rhs  operand  when-true ;

\ Where such a condition is used as a number, it is 1 or 0.
: truth-value ( -- )
   postpone if    label logic.true   1 yield
   postpone else  label logic.false  0 yield
   postpone then  label logic.end ;


\ The statements
\
\ STATEMENTS is not searched while Forth is compiled, so an IF in a body below is
\ still Forth's own.

statements set-current

: { ( -- )   open-scope  block-items  close-scope ;

: if ( -- )
   test  postpone if  label if.then                     ( C: orig )
   statement
   accept else if  postpone else  label if.else  statement  then
   postpone then  label if.end ;

: while ( -- )
   breaks gather
   postpone begin  label while.cond                     ( C: dest )
   test  postpone while  label while.body               ( C: orig dest )
   body  postpone repeat
   breaks land  label while.end ;

: do ( -- )
   breaks gather  continues gather
   postpone begin  label do.body                        ( C: dest )
   statement
   continues land  label do.cond
   expect while  test  opposite postpone until
   breaks land  label do.end  expect ; ;

\ The step is written before the body but runs after it. One pass cannot move code, so
\ the step is compiled where it stands, and branches lead around it and back.
: for ( -- )
   open-scope  breaks gather
   expect (  loop-setup
   postpone begin  label for.cond                       ( C: cond )
   accept ; 0= if  condition  expect ;  postpone if  breaks park  then
   postpone ahead                                       ( C: cond to-body )
   postpone begin  label for.step                       ( C: cond to-body step )
   clauses  expect )
   2 cs-roll  postpone again                            ( C: to-body step )
   1 cs-roll  postpone then  label for.body             ( C: step )
   body  postpone again
   breaks land  label for.end  close-scope ;

: break    ( -- )   breaks jump-out     expect ; ;
: continue ( -- )   continues jump-out  expect ; ;
: return   ( -- )   result              expect ; ;

forth-wordlist set-current

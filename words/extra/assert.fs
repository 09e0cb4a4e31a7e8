\ assert (c);  stops the program with a fault if c is false.

statements set-current

: assert ( -- )
   test  opposite postpone if  label assert.fails
   s" the assertion does not hold" fault
   postpone then  label assert.end  expect ; ;

forth-wordlist set-current

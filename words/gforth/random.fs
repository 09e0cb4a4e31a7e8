\ What `require random.fs` gives: gforth's random numbers, the same from the same seed.

variable seed

$10450405 constant generator

: rnd    ( -- x )          seed @ generator * 1+  dup seed ! ;
: random ( u -- 0..u-1 )   rnd um*high ;

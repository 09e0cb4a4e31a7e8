\ The output so far is written before the fault is reported.
: drain ( i*x -- )   begin  .  again ;
1 2 3 drain

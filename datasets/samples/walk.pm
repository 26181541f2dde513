// Two gamblers each start with N coins, and bet one at a time until they have none or 2 N. Each step
// lets one of those who still play bet. There are (2 N + 1)^2 states.
//
// With r = (1 - p) / p, a gambler ends rich with probability 1 / (1 + r^N).
dtmc

const int N;

const double p = 0.49;

module first
    x : [0..2 * N] init N;
    [] x > 0 & x < 2 * N -> p : (x' = x + 1) + 1 - p : (x' = x - 1);
endmodule

module second = first [x = y] endmodule

label "both_rich" = x = 2 * N & y = 2 * N;

rewards "bets"
    [] true : 1;
endrewards

// What the playground offers to start from. It opens on the first.

/** @import { Work } from "./work.js" */

/** Each has the step of its compilation that it opens at. @type {{title: string, step: number, work: Partial<Work>}[]} */
export const EXAMPLES = [
  {
    title: "A loop with two ways out",
    step: 7,
    work: {
      input: "10",
      program: `// Step with the slider, or change a line.
int main() {
  int n = getint(), i = 0, sum = 0;
  while (i < n && sum < 100) {
    if (i == 7) break;
    sum = sum + i * 2;
    i = i + 1;
  }
  putint(sum);
  return 0;
}
`,
    },
  },
  {
    title: "Forth: a loop made with CS-ROLL",
    step: 3,
    work: {
      language: "forth",
      program: String.raw`\ IF leaves an orig on top of BEGIN's dest.
\ AGAIN needs the dest, so CS-ROLL swaps them.
\ Delete that line to see the mismatch.

: countdown ( n -- )
   BEGIN
      dup IF
      [ 1 CS-ROLL ]
         dup .  1-
   AGAIN
      THEN
   drop ;

3 countdown
`,
    },
  },
  {
    title: "A new statement: repeat … until",
    step: 3,
    work: {
      input: "6",
      program: `// SysY has no repeat. The Words tab adds it.
int main() {
  int n = getint();
  repeat {
    if (n % 2) n = 3 * n + 1;
    else n = n / 2;
    putint(n);
    putch(32);
  } until (n == 1);
  return 0;
}
`,
      words: String.raw`\ A statement is a word in this word list.
statements set-current

: repeat ( -- )
   breaks gather  continues gather
   postpone begin  label repeat.body
   statement
   continues land
   expect until  test  postpone until
   breaks land  label repeat.end
   expect ; ;

forth-wordlist set-current
`,
    },
  },
  {
    title: "Recursion, frame by frame",
    step: 1,
    work: {
      input: "3",
      program: `// Open the Run view, and watch the frames.
int moves;

void hanoi(int n, int from, int to) {
  if (n == 0) return;
  int spare = 6 - from - to;
  hanoi(n - 1, from, spare);
  putf("%d to %d\\n", from, to);
  moves = moves + 1;
  hanoi(n - 1, spare, to);
}

int main() {
  hanoi(getint(), 1, 3);
  return 0;
}
`,
    },
  },
  {
    title: "Sorting, with for",
    step: 4,
    work: {
      input: "5\n3 1 4 1 5",
      program: `// Lowerings shows what a for costs one pass.
void sort(int a[], int n) {
  for (int i = 1; i < n; i = i + 1) {
    int key = a[i], j = i;
    while (j > 0 && a[j - 1] > key) {
      a[j] = a[j - 1];
      j = j - 1;
    }
    a[j] = key;
  }
}

int a[8];

int main() {
  int n = getarray(a);
  sort(a, n);
  putarray(n, a);
  return 0;
}
`,
    },
  },
  {
    title: "A mistake that Checked finds",
    step: 2,
    work: {
      checked: true,
      program: `// Run this with Checked, and without.
int main() {
  int grid[3][3] = {};
  int i = 0;
  while (i <= 3) {
    grid[0][i] = 1;
    i = i + 1;
  }
  putint(grid[1][0]);
  return 0;
}
`,
    },
  },
  {
    title: "Forth: a control structure of your own",
    step: 2,
    work: {
      language: "forth",
      program: String.raw`\ These two run while STARS is compiled.
: TIMES ( C: -- orig dest )
   postpone begin  postpone dup
   postpone while ; immediate

: DONE ( C: orig dest -- )
   postpone 1-  postpone repeat
   postpone drop ; immediate

: stars ( n -- )
   TIMES  [char] * emit  DONE ;

5 stars
`,
    },
  },
];

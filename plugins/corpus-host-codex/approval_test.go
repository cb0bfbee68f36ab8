package main

import "testing"

func TestOnlyReads(t *testing.T) {
	for command, want := range map[string]bool{
		"/bin/bash -lc ls":                       true,
		"/usr/bin/zsh -lc 'cat a.txt b.txt'":     true,
		`/bin/bash -lc "grep -rn 'a b' ."`:       true,
		"/bin/bash -lc 'cat a > b'":              false,
		"/bin/bash -lc 'cat a; rm a'":            false,
		"/bin/bash -lc 'cat a\nrm a'":            false,
		"/bin/bash -lc 'cat $(rm a)'":            false,
		"/bin/bash -lc 'ls | xargs rm'":          false,
		"/bin/bash -lc catalogue":                false,
		"/bin/bash -lc 'find . -delete'":         false,
		"/home/me/desk/scratch/bash -lc 'cat a'": false,
	} {
		if onlyReads(command) != want {
			t.Errorf("onlyReads(%q) is not %t", command, want)
		}
	}
}

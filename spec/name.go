package spec

import (
	"fmt"
	"strings"
)

// The senders that are not seats. No seat may take their names.
const (
	Operator = "operator"
	System   = "corpus"
)

// Desks is the folder, within org.dir, that holds the desks.
const Desks = "workertables"

const maxName = 64

// Reserved reports whether a name, in lower case, is one that no seat may have.
func Reserved(name string) bool { return name == Operator || name == System || name == Desks }

// ValidName reports whether name is safe as a folder name and as an argument.
func ValidName(name string) bool {
	const first = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return name != "" && len(name) <= maxName && strings.Contains(first, name[:1]) && strings.Trim(name, first+"-_") == ""
}

// checkName checks the name that ends the path.
func checkName(at Path, problems *Diagnostics) {
	if !ValidName(at[len(at)-1]) {
		problems.add(at, "the name is not safe as a folder name",
			fmt.Sprintf("use up to %d ASCII letters, digits, - and _, beginning with a letter or digit", maxName))
	}
}

// FreeName returns the name, with a number after it if it is taken.
func FreeName(name string, taken func(string) bool) string {
	chosen := name
	for n := 2; taken(chosen); n++ {
		chosen = fmt.Sprint(name, "-", n)
	}
	return chosen
}

package testkit

import (
	"os"
	"regexp"
	"testing"
)

// Block is a fenced block of code.
type Block struct{ Language, Text string }

// Blocks returns those of a Markdown file's blocks that name their language, in order.
func Blocks(tb testing.TB, file string) (blocks []Block) {
	tb.Helper()
	page, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, Block{match[1], match[2]})
	}
	return blocks
}

package host

// Tokens counts what a model read and wrote. Input leaves out the cached tokens.
type Tokens struct{ Input, Output, CacheRead, CacheWrite int64 }

// Total returns the sum of the counts.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Plus adds count to count.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite}
}

// Max returns the greater of each count.
func (t Tokens) Max(u Tokens) Tokens {
	return Tokens{max(t.Input, u.Input), max(t.Output, u.Output), max(t.CacheRead, u.CacheRead), max(t.CacheWrite, u.CacheWrite)}
}

// Beyond returns what t has more of than u, such as a running total's growth.
func (t Tokens) Beyond(u Tokens) Tokens {
	t = t.Max(u)
	return Tokens{t.Input - u.Input, t.Output - u.Output, t.CacheRead - u.CacheRead, t.CacheWrite - u.CacheWrite}
}

// Usage returns the tokens as a model's spend, of unknown cost.
func (t Tokens) Usage(model string) *Usage {
	return &Usage{Model: valid(model), Input: t.Input, Output: t.Output, CacheRead: t.CacheRead, CacheWrite: t.CacheWrite}
}

// Tokens reports tokens spent since the last report, if there are any.
func (o *Output) Tokens(model string, spent Tokens) {
	if spent.Total() > 0 {
		o.Usage(spent.Usage(model))
	}
}

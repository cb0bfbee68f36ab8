package host

// Object is a JSON object whose shape is the agent program's to define, such as its settings.
type Object = map[string]any

// Merge lays over on top of base, object by object, and returns base.
func Merge(base, over Object) Object {
	for key, value := range over {
		lower, lowerNests := base[key].(Object)
		if upper, upperNests := value.(Object); lowerNests && upperNests {
			value = Merge(lower, upper)
		}
		base[key] = value
	}
	return base
}

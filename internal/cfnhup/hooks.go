package cfnhup

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/schema"
	"example.com/cfn-ecs/internal/template"
)

// The rules on cfn-hup's own files.
const (
	RuleConfig = "cfn-hup-config"
	RuleRegion = "cfn-hup-region"
	RuleWatch  = "cfn-hup-watch"
)

// hiddenLines matches a variable that may stand for whole lines.
var hiddenLines = regexp.MustCompile(`(?m)^\s*\$\{|\$\{\?\}`)

func (c *checker) checkFiles() {
	for _, conf := range c.Confs {
		c.applies(RuleConfig)
		c.checkConf(conf)
	}
	for _, file := range c.Hooks {
		c.applies(RuleConfig)
		if hiddenLines.MatchString(file.Content.Value) && len(file.Sections) == 0 {
			c.add(RuleWatch, finding.NotChecked, file.Content.Node.Line, "The text of %s is not known until deployment.", file.Path)
		}
		for _, hook := range file.Sections {
			c.checkHook(hook)
		}
	}
}

func (c *checker) checkConf(conf File) {
	main := Find(conf.Sections, "main")
	main.Options = append(slices.Clone(Find(conf.Sections, "DEFAULT").Options), main.Options...)
	stack, interval, line := main.Get("stack"), main.Get("interval").Value, conf.Content.whole().Line()
	if minutes, err := strconv.Atoi(interval.String()); interval.Known() && (err != nil || minutes < 1) && c.HasDaemon() {
		c.add(RuleConfig, finding.Error, interval.Line(), "cfn-hup will not start with the interval %q.", interval).
			Fix = "Give a whole number of minutes, from 1 up."
	}
	hasRegion := main.Get("region").Value.In != nil || main.Get("url").Value.In != nil
	switch {
	case stack.Value.In != nil && hasRegion:
		c.applies(RuleRegion)
	case hiddenLines.MatchString(conf.Content.Value):
		c.add(RuleConfig, finding.NotChecked, line, "The text of %s is not known until deployment.", conf.Path)
	case stack.Value.In == nil:
		f := c.add(RuleConfig, finding.Error, line, "cfn-hup will not start: %s has no stack setting under [main].", conf.Path)
		f.Fix, f.Repair = "Give stack=${AWS::StackId} a line of its own; Fn::Join adds no line breaks.", lostBreaks(conf.Content)
	default:
		f := c.add(RuleRegion, finding.Warning, line, "%s names no region, so cfn-hup looks for the stack in us-east-1.", conf.Path)
		f.Fix = "Add region=${AWS::Region}."
		if margin := stack.Lines.String()[:indent(stack.Lines.String())]; isOwnStack(stack.Value) {
			f.Repair = []Change{{stack.Value.After(), "\n" + margin + "region=${AWS::Region}"}}
		}
	}
}

// checkHook judges a hook as cfn-hup sees it: sections of one name are one hook, whichever files they are in.
func (c *checker) checkHook(hook Section) {
	name := hook.Name.String()
	var merged Section
	for _, file := range c.Hooks {
		if hiddenLines.MatchString(file.Content.Value) || name == "DEFAULT" {
			return
		}
		merged.Options = slices.Concat(merged.Options, Find(file.Sections, "DEFAULT").Options, Find(file.Sections, name).Options)
	}
	missing := slices.DeleteFunc([]string{"triggers", "path", "action"}, func(key string) bool { return merged.Get(key).Value.In != nil })
	if len(missing) > 0 {
		f := c.add(RuleConfig, finding.Error, hook.Name.Line(), "cfn-hup ignores the hook %s, which lacks %s.", name, strings.Join(missing, ", "))
		f.Fix, f.Repair = "Give triggers, path and action a line each; Fn::Join adds no line breaks.", lostBreaks(hook.Name.In)
	}
}

var settingStart = regexp.MustCompile(`^(stack|region|url|role|credential-file|interval|umask|verbose|triggers|path|action|runas) *=`)

// lostBreaks mends a file that a Fn::Join has run together on one line: each item that starts a setting starts a line.
func lostBreaks(t *Text) []Change {
	if strings.Contains(strings.TrimSpace(t.Value), "\n") {
		return nil
	}
	var breaks []Change
	seen := map[string]bool{}
	for _, p := range t.pieces {
		key := settingStart.FindString(t.Value[p.at:])
		if key == "" || p.join == nil || p.glue {
			continue
		}
		if seen[key] { // one of the two is an argument of the action
			return nil
		}
		seen[key] = true
		breaks = append(breaks, Change{Span{t, len(strings.TrimRight(t.Value[:p.at], " ")), p.at}, "\n"})
	}
	return breaks
}

func (c *checker) checkWatches() {
	elsewhere := slices.ContainsFunc(c.Confs, func(conf File) bool {
		stack := Find(conf.Sections, "main").Get("stack").Value
		return stack.In != nil && !isOwnStack(stack)
	})
	for _, file := range c.Hooks {
		for _, hook := range file.Sections {
			path, triggers := hook.Get("path").Value, hook.Get("triggers").Value.String()
			switch {
			case path.In == nil || triggers == "on.command":
			case elsewhere || !path.Known():
				c.add(RuleWatch, finding.NotChecked, path.Line(), "The stack or the path that the hook %s watches is not known.", hook.Name)
			default:
				c.applies(RuleWatch)
				c.checkWatch(hook.Name, path, triggers)
			}
		}
	}
}

// pathKey matches one key of a hook's path, in which a backslash escapes a dot.
var pathKey = regexp.MustCompile(`(?:\\.|[^.\\])+`)

func (c *checker) checkWatch(hook, path Span, triggers string) {
	var keys []Span
	for _, at := range pathKey.FindAllStringIndex(path.String(), -1) {
		keys = append(keys, path.cut(at[0], at[1]))
	}
	is := func(i int, word string) bool { return i < len(keys) && strings.EqualFold(keys[i].String(), word) }
	if len(keys) < 2 || !is(0, "Resources") || len(keys) > 2 && !is(2, "Metadata") && !is(2, "PhysicalResourceId") {
		c.add(RuleWatch, finding.Error, path.Line(), "cfn-hup stops at the hook %s, whose path %s it does not support.", hook, path).
			Fix = "Watch Resources." + c.ID + ".Metadata." + initKey + "."
		return
	}
	// post.add and post.remove wait for what is not there.
	if strings.Contains(triggers, "post.add") || strings.Contains(triggers, "post.remove") {
		return
	}
	watched := c.template.Resource(keys[1].String())
	if watched == nil {
		if watched = c.addMissingResource(RuleWatch, keys[1], "The hook "+hook.String()+" never fires: it watches"); watched == nil {
			return
		}
	}
	if is(2, "Metadata") {
		c.checkKeys(hook, watched, keys[3:])
	}
}

// addMissingResource reports a logical id that the template lacks, which is usually left over from a copied sample.
// It returns the resource that was meant, if that is known.
func (c *checker) addMissingResource(rule string, id Span, subject string) *template.Resource {
	if len(c.template.Transforms) > 0 || c.template.MadeByModule(id.String()) {
		c.add(rule, finding.NotChecked, id.Line(), "The template does not declare %s, but a transform or a module may.", id)
		return nil
	}
	var withMetadata []string
	for _, r := range c.template.Resources {
		if r.Metadata != nil {
			withMetadata = append(withMetadata, r.ID)
		}
	}
	meant := schema.Nearest(id.String(), withMetadata)
	if meant == "" || schema.Nearest(id.String(), []string{c.ID}) != "" {
		meant = c.ID
	}
	c.add(rule, finding.Error, id.Line(), "%s %s, which is not a resource of this template.", subject, id).rename(id, meant, "")
	return c.template.Resource(meant)
}

func (c *checker) checkKeys(hook Span, watched *template.Resource, keys []Span) {
	n := taken(c.evaluator, watched.Node.Get("Metadata"))
	if n == nil {
		c.add(RuleWatch, finding.Error, hook.Line(), "The hook %s never fires: it watches the metadata of %s, which has none.", hook, watched.ID).
			Fix = "Watch " + c.ID + "."
		return
	}
	for _, key := range keys {
		name := strings.ReplaceAll(key.String(), `\.`, ".")
		if !complete(n) {
			c.add(RuleWatch, finding.NotChecked, key.Line(), "Whether the metadata of %s has %s is not known.", watched.ID, name)
			return
		}
		if n.Get(name) == nil {
			c.add(RuleWatch, finding.Error, key.Line(), "The hook %s never fires: the metadata of %s has no %s there.", hook, watched.ID, name).
				rename(key, strings.ReplaceAll(schema.Nearest(name, keysOf(n)), ".", `\.`),
					"Watch one of "+strings.Join(keysOf(n), ", ")+`; write a dot inside a key as \.`)
			return
		}
		n = taken(c.evaluator, n.Get(name))
	}
}

func keysOf(n *template.Node) []string {
	var keys []string
	for _, field := range n.Entries() {
		keys = append(keys, field.Key.Text)
	}
	return keys
}

package contract_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/cfn-ecs/internal/sim"
)

func TestTheChecklistCoversEverySwitchOfTheSimulator(t *testing.T) {
	checklist := string(readFile(t, "../docs/real-aws.md"))
	for field := range reflect.TypeFor[sim.Switches]().Fields() {
		assert.True(t, strings.Contains(checklist, "| `"+field.Name+"` |"), "docs/real-aws.md needs a row for %s", field.Name)
	}
}

package diagnose_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	d "example.com/cfn-ecs/internal/diagnose"
)

func TestValuesAreSameOnlyWhenProved(t *testing.T) {
	for _, c := range []struct {
		a, b d.Value
		want d.Truth
	}{
		{d.Known("a"), d.Known("a"), d.Yes},
		{d.Known("a"), d.Known("b"), d.No},
		{d.Value{}, d.Value{}, d.Maybe},
		{d.Declared("A"), d.Value{}, d.Maybe},
		{d.Declared("A"), d.Known("A"), d.No},
		{d.Declared("A"), d.Symbol("parameter P", "P"), d.No},
		{d.Symbol("zones", "0"), d.Symbol("zones", "1"), d.No},
		{d.Symbol("zones", "0"), d.Known("us-east-1a"), d.Maybe},
		{d.Symbol("parameter P", "P"), d.Symbol("parameter Q", "Q"), d.Maybe},
	} {
		require.Equal(t, c.want, c.a.Same(c.b), c)
		require.Equal(t, c.want, c.b.Same(c.a), c)
	}
}

func TestAdmits(t *testing.T) {
	client := d.Endpoint{
		Groups:  d.All(d.SecurityGroup{ID: d.Known("client")}),
		Subnets: d.All(d.Subnet{CIDR: d.Known("10.0.0.0/24")}, d.Subnet{CIDR: d.Known("10.0.1.0/24")}),
	}
	group := func(protocol string, from, to int, id string) d.Permit {
		return d.Permit{Protocol: d.Known(protocol), From: d.Have(from), To: d.Have(to), Group: d.Known(id)}
	}
	block := func(cidr string) d.Permit { return d.Permit{Protocol: d.Known("-1"), CIDR: d.Known(cidr)} }
	for name, c := range map[string]struct {
		rules d.List[d.Permit]
		want  d.Truth
	}{
		"no rules":            {d.All[d.Permit](), d.No},
		"unseen rules":        {d.List[d.Permit]{}, d.Maybe},
		"by group":            {d.All(group("tcp", 80, 80, "client")), d.Yes},
		"by number and range": {d.All(group("6", 0, 65535, "client")), d.Yes},
		"all protocols":       {d.All(group("-1", 22, 22, "client")), d.Yes},
		"another group":       {d.All(group("tcp", 80, 80, "other")), d.No},
		"another port":        {d.All(group("tcp", 81, 90, "client")), d.No},
		"udp":                 {d.All(group("udp", 80, 80, "client")), d.No},
		"a wider block":       {d.All(block("10.0.0.0/16")), d.Yes},
		"a block for each":    {d.All(block("10.0.0.0/24"), block("10.0.1.0/24")), d.Yes},
		"a block for one":     {d.All(block("10.0.0.0/24")), d.Maybe},
		"a narrower block":    {d.All(block("10.0.0.0/25")), d.Maybe},
		"another block":       {d.All(block("10.1.0.0/16")), d.No},
		"IPv6":                {d.All(block("::/0")), d.Maybe},
		"a prefix list":       {d.All(d.Permit{Protocol: d.Known("-1")}), d.Maybe},
	} {
		server := d.Endpoint{Groups: d.All(d.SecurityGroup{Ingress: c.rules}, d.SecurityGroup{Ingress: d.All[d.Permit]()})}
		require.Equal(t, c.want, server.Admits(client, d.Have(80)), name)
	}
}

//! Runs in egg the workload that `bench_saturation --print` wrote to standard input, and prints the
//! figures as JSON. The argument is the least CPU time to measure for, in seconds.

use std::time::Duration;

use cpu_time::ProcessTime;
use egg::*;

// Variables are the negative leaves, which keeps a node at twelve bytes.
define_language! {
    enum Node {
        Leaf(i32),
        "add" = Add([Id; 2]), "sub" = Sub([Id; 2]), "mul" = Mul([Id; 2]), "div" = Div([Id; 2]),
        "both" = Both([Id; 2]), "either" = Either([Id; 2]),
        "maximum" = Maximum([Id; 2]), "minimum" = Minimum([Id; 2]),
        "matmul" = Matmul([Id; 2]), "concat" = Concat([Id; 2]),
        "neg" = Neg(Id), "invert" = Invert(Id),
        "transpose" = Transpose(Id), "flip" = Flip(Id), "roll" = Roll(Id), "flatten" = Flatten(Id),
        "relu" = Relu(Id), "tanh" = Tanh(Id), "sigmoid" = Sigmoid(Id), "exp" = Exp(Id), "abs" = Abs(Id),
        "sin" = Sin(Id), "cos" = Cos(Id), "erf" = Erf(Id), "floor" = Floor(Id), "ceil" = Ceil(Id),
        "sign" = Sign(Id),
    }
}

const MODULUS: i64 = 1_000_003;

#[derive(Default)]
struct Fold;

impl Analysis<Node> for Fold {
    type Data = Option<i64>;

    fn make(graph: &mut EGraph<Node, Self>, node: &Node, _: Id) -> Self::Data {
        match *node {
            Node::Leaf(number) if number >= 0 => Some(number.into()),
            Node::Add([a, b]) => Some((graph[a].data? + graph[b].data?) % MODULUS),
            Node::Mul([a, b]) => Some(graph[a].data? * graph[b].data? % MODULUS),
            _ => None,
        }
    }

    fn merge(&mut self, into: &mut Self::Data, from: Self::Data) -> DidMerge {
        merge_option(into, from, |_, _| DidMerge(false, false))
    }

    fn modify(graph: &mut EGraph<Node, Self>, id: Id) {
        if let Some(value) = graph[id].data {
            let number = graph.add(Node::Leaf(value as i32));
            graph.union(id, number);
        }
    }
}

#[derive(Default)]
struct Workload<'a> {
    mode: &'a str,
    iterations: usize,
    rules: Vec<Vec<&'a str>>,
    terms: Vec<RecExpr<Node>>,
}

fn parse_node(name: &str, arguments: &[&str]) -> Node {
    let numbers: Vec<i32> = arguments.iter().map(|text| text.parse().unwrap()).collect();
    match name {
        "num" => Node::Leaf(numbers[0]),
        "var" => Node::Leaf(-1 - numbers[0]),
        _ => Node::from_op(name, numbers.iter().map(|&n| Id::from(n as usize)).collect()).unwrap(),
    }
}

fn parse_workload(text: &str) -> Workload<'_> {
    let mut workload = Workload::default();
    for line in text.lines() {
        match &line.split('\t').collect::<Vec<_>>()[..] {
            ["run", mode, iterations] => {
                (workload.mode, workload.iterations) = (mode, iterations.parse().unwrap())
            }
            ["rule", fields @ ..] => workload.rules.push(fields.to_vec()),
            ["term"] => workload.terms.push(RecExpr::default()),
            ["node", name, arguments @ ..] => {
                _ = workload.terms.last_mut().unwrap().add(parse_node(name, arguments))
            }
            _ => panic!("cannot read the line {line:?}"),
        }
    }
    workload
}

fn parse_pattern(text: &str) -> Pattern<Node> {
    text.replace("(num 0)", "0").replace("(num 1)", "1").parse().unwrap()
}

fn parse_rules<A: Analysis<Node> + 'static>(
    workload: &Workload,
    known: fn(&A::Data) -> Option<i64>,
) -> Vec<Rewrite<Node, A>> {
    let parse_rule = |(number, fields): (usize, &Vec<&str>)| {
        let (name, searcher, applier) =
            (number.to_string(), parse_pattern(fields[0]), parse_pattern(fields[1]));
        let Some(guard) = fields.get(2) else { return Rewrite::new(name, searcher, applier) };
        let variable: Var = guard.strip_prefix("(nonzero ").unwrap().trim_end_matches(')').parse().unwrap();
        let condition = move |graph: &mut EGraph<Node, A>, _: Id, bound: &Subst| {
            known(&graph[bound[variable]].data).is_some_and(|value| value != 0)
        };
        Rewrite::new(name, searcher, ConditionalApplier { condition, applier })
    };
    workload.rules.iter().enumerate().map(parse_rule).map(Result::unwrap).collect()
}

fn saturate<A: Analysis<Node> + Default>(
    term: &RecExpr<Node>,
    rules: &[Rewrite<Node, A>],
    iterations: usize,
) -> Runner<Node, A> {
    Runner::default()
        .with_scheduler(SimpleScheduler)
        .with_iter_limit(iterations)
        .with_node_limit(usize::MAX)
        .with_time_limit(Duration::MAX)
        .with_expr(term)
        .run(rules)
}

/// Nodes, classes, and the cost of the extracted term.
type Counts = (usize, usize, usize);

fn saturate_all<A: Analysis<Node> + Default>(workload: &Workload, rules: &[Rewrite<Node, A>]) -> Counts {
    workload.terms.iter().fold((0, 0, 0), |(nodes, classes, _), term| {
        let graph = saturate(term, rules, workload.iterations).egraph;
        (nodes + graph.total_number_of_nodes(), classes + graph.number_of_classes(), 0)
    })
}

fn peak_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    kibibytes.map_or(0, |text| text.parse::<usize>().unwrap() * 1024)
}

fn measure(job: impl Fn() -> Counts) {
    let least: f64 = std::env::args().nth(1).expect("the seconds to measure for").parse().unwrap();
    let start = ProcessTime::now();
    for runs in 1.. {
        let (nodes, classes, cost) = job();
        let elapsed = start.elapsed().as_secs_f64();
        if elapsed >= least {
            let (seconds, peak) = (elapsed / f64::from(runs), peak_bytes());
            return println!(
                r#"{{"seconds": {seconds}, "nodes": {nodes}, "classes": {classes}, "cost": {cost}, "peak_bytes": {peak}}}"#
            );
        }
    }
}

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let workload = parse_workload(&text);
    if workload.mode == "fold" {
        let rules = parse_rules::<Fold>(&workload, |data| *data);
        return measure(|| saturate_all(&workload, &rules));
    }
    let rules = parse_rules::<()>(&workload, |_| None);
    if workload.mode == "plain" {
        return measure(|| saturate_all(&workload, &rules));
    }
    let Runner { egraph: graph, roots, .. } = saturate(&workload.terms[0], &rules, workload.iterations);
    measure(|| {
        let (cost, _) = Extractor::new(&graph, AstSize).find_best(roots[0]);
        (graph.total_number_of_nodes(), graph.number_of_classes(), cost)
    });
}

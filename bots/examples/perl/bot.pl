#!/usr/bin/env perl
# A bot that speaks JSON lines on stdin and stdout, with core modules only.
# It makes the most damaging attack within its reach, and otherwise closes in.
# It works out its own moves on a flat, open board, so it declares no feature.
use v5.20;
use warnings;

use JSON::PP qw(decode_json encode_json);
use List::Util qw(all first min sum0);

STDOUT->autoflush(1);    # the referee would never see a buffered answer

sub distance {
    my ($from, $to) = @_;
    return abs($from->{x} - $to->{x}) + abs($from->{y} - $to->{y});
}

# The items in order of rising cost. Ties keep their order, so that games repeat.
sub ranked {
    my ($cost, @items) = @_;
    my @costs = map { $cost->($_) } @items;
    return @items[ sort { $costs[$a] <=> $costs[$b] or $a <=> $b } 0 .. $#items ];
}

sub squares_within {
    my ($rules, $centre, $reach) = @_;
    my @squares;
    for my $x (grep { abs($_ - $centre->{x}) <= $reach } 0 .. $rules->{width} - 1) {
        my $spare = $reach - abs($x - $centre->{x});
        push @squares, map { +{ x => $x, y => $_ } }
            grep { abs($_ - $centre->{y}) <= $spare } 0 .. $rules->{height} - 1;
    }
    return @squares;
}

# The share of the victim's remaining hit points that an average hit takes.
sub worth {
    my ($rules, $attack, $victim) = @_;
    my $defense = $rules->{classes}{ $victim->{class} }{defense};
    my $factor  = $defense < 0 ? 2 - 100 / (100 - $defense) : 100 / (100 + $defense);
    return min(1, $attack * $factor / $victim->{hp});
}

# Start together, near the middle of the board.
sub place {
    my ($game, $offered) = @_;
    my $middle = { x => ($game->{rules}{width} - 1) / 2, y => ($game->{rules}{height} - 1) / 2 };
    my @squares = ranked(sub { distance({ x => $_[0][0], y => $_[0][1] }, $middle) }, @$offered);
    return [ @squares[ 0 .. $#{ $game->{lineups}{ $game->{side} } } ] ];
}

# Where to stand and where to aim for the best attack, or nothing if no attack is legal.
sub best_attack {
    my ($rules, $unit, $stands, $enemies) = @_;
    my $class = $rules->{classes}{ $unit->{class} };
    my @aims;
    for my $aim (squares_within($rules, $unit, $class->{move} + $class->{range})) {
        my @victims = grep { distance($_, $aim) <= $class->{area} } @$enemies or next;
        push @aims, { %$aim, worth => sum0 map { worth($rules, $class->{attack}, $_) } @victims };
    }
    for my $aim (ranked(sub { -$_[0]{worth} }, @aims)) {
        my $stand = first { distance($_, $aim) <= $class->{range} } @$stands;
        return ($stand, $aim) if $stand;
    }
    return;
}

sub act {
    my ($rules, $state) = @_;
    my $unit     = $state->{units}[ $state->{active} ];
    my $reach    = $state->{moved} ? 0 : $rules->{classes}{ $unit->{class} }{move};
    my @standing = grep { $_->{hp} } @{ $state->{units} };
    my @enemies  = grep { $_->{side} ne $unit->{side} } @standing;

    # Its own square comes first, so that it stays put unless a move gains something.
    my @stands = ($unit);
    for my $square (squares_within($rules, $unit, $reach)) {
        push @stands, $square if all { distance($_, $square) } @standing;
    }

    my ($stand, $aim) = $state->{attacked} ? () : best_attack($rules, $unit, \@stands, \@enemies);
    my $gap = sub { my ($square) = @_; min map { distance($square, $_) } @enemies };
    ($stand) = ranked($gap, @stands) unless $stand;

    my @actions;
    push @actions, { type => 'move',   %$stand{qw(x y)} } if distance($stand, $unit);
    push @actions, { type => 'attack', %$aim{qw(x y)} }   if $aim;
    return [ @actions, { type => 'end' } ];
}

say encode_json({ type => 'hello', protocol => 1, name => 'perl' });

my $game;
while (my $line = <STDIN>) {
    my $message = decode_json($line);
    my $type    = $message->{type};
    last if $type eq 'quit';
    $game = $message if $type eq 'start';

    my %answer
        = $type eq 'place' ? (type => 'placement', squares => place($game, $message->{squares}))
        : $type eq 'turn'  ? (type => 'act', actions => act($game->{rules}, $message->{state}))
        :                    (type => 'ready');
    say encode_json({ %answer, id => $message->{id} });
}
